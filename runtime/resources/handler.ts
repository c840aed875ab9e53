import { ProtocolError, ProtocolErrorCode } from "@modelcontextprotocol/server";
import { Report } from "../call/report.js";
import { ToolError } from "../errors.js";
import { handlerKey, type ResourceContext } from "../handler.js";
import type { Caller, Host } from "../host.js";
import { JobAccess } from "../jobs/access.js";
import { own } from "../json.js";
import type { HandlerReference } from "../spec.js";
import type { Values } from "./pattern.js";

/** The text that a resource's handler gives. A `ToolError` says that the URI is at fault. */
export async function textFromHandler(
  host: Host,
  caller: Caller,
  reference: HandlerReference,
  values: Values,
  signal: AbortSignal,
): Promise<string> {
  const key = handlerKey(reference);
  const handler = own(host.handlers, key);
  if (typeof handler !== "function") throw new Error(`The handler ${key} is not a function.`);
  const jobs = new JobAccess({ host, caller, signal, report: new Report() });
  const context: ResourceContext = { roots: { ...host.roots }, jobs, signal };
  try {
    const text: unknown = await handler(values, context);
    if (typeof text === "string") return text;
    throw new Error(`The handler ${key} must return a text.`);
  } catch (error) {
    throw error instanceof ToolError
      ? new ProtocolError(ProtocolErrorCode.InvalidParams, error.message)
      : error;
  }
}
