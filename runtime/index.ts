export { ToolError } from "./tool-error.js";
