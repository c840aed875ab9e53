import { CLIENT_CAPABILITIES_META_KEY, type ServerContext } from "@modelcontextprotocol/server";
import { isObject } from "../json.js";

// Apart from the SDK's own check, whose module would add to the start of every server.

export const TASKS = "io.modelcontextprotocol/tasks";

/** Whether this request's client follows jobs as tasks. */
export function followsTasks({ mcpReq }: ServerContext): boolean {
  const capabilities: unknown = Object(mcpReq.envelope)[CLIENT_CAPABILITIES_META_KEY];
  return isObject(capabilities) && isObject(capabilities.extensions) && TASKS in capabilities.extensions;
}
