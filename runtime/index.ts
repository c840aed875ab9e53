// The MCP SDK's types need those of Node, which a project does not load unless it is told to.
/// <reference types="node" preserve="true" />

export { callTyped, contentOf, type McpClient, type TextResult } from "./client.js";
export { confine } from "./confine.js";
export { ToolError } from "./errors.js";
export type {
  Handler,
  HandlerContext,
  PromptContext,
  PromptHandler,
  ResourceContext,
  ResourceHandler,
  RFunction,
  RunOptions,
  RunResult,
} from "./handler.js";
export type { ServerDefinition } from "./host.js";
export type {
  CheckHandler,
  Job,
  JobFacts,
  JobFilter,
  JobState,
  Jobs,
  Staged,
  StageHandler,
} from "./jobs/types.js";
export { isJobId } from "./jobs/types.js";
export { main } from "./main.js";
export type { ServerOptions } from "./options.js";
export { createServer, type ToolServer } from "./server.js";
export type { ServerSpec, ToolSpec } from "./spec.js";
