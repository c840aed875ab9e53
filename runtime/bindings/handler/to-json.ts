import type { Report } from "../../call/report.js";
import { ToolError } from "../../errors.js";
import { exactNumber } from "../../formats/numbers.js";

/** A handler's value as the client will see it, so that this is what gets validated. Nothing is lost unsaid. */
export function toJson(returned: unknown, report: Report): unknown {
  const text = JSON.stringify(returned, (key, value: unknown) => {
    if (typeof value === "bigint") return exactNumber(String(value));
    if (typeof value === "number" && !Number.isFinite(value))
      report.warn(`${key || "The result"} is ${value}, which JSON cannot hold. It is given as null.`);
    if (
      value instanceof Map ||
      value instanceof Set ||
      value instanceof Promise ||
      typeof value === "function"
    )
      throw new ToolError(`${key || "The result"} is a ${value.constructor.name}, which JSON cannot hold.`);
    return value;
  });
  return JSON.parse(text);
}
