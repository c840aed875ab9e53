import { ToolError } from "../../errors.js";
import { handlerKey } from "../../handler.js";
import type { Host } from "../../host.js";
import { own } from "../../json.js";
import type { HandlerReference } from "../../spec.js";

/** The function behind the `handler` of a tool, a resource or a prompt. */
export function findHandler(
  host: Host,
  reference: HandlerReference,
): (argument: unknown, context: object) => unknown {
  const handler = own(host.handlers, handlerKey(reference));
  if (typeof handler !== "function")
    throw new ToolError(`The handler ${handlerKey(reference)} is not a function.`);
  return (argument, context) => handler(argument, context);
}
