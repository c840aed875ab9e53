import { createHash } from "node:crypto";
import { isObject } from "./json.js";

/** The same for equal values, in whatever order their keys stand. */
export function fingerprint(value: unknown): string {
  const text = JSON.stringify(value, (_key, part: unknown) =>
    isObject(part) ? Object.fromEntries(Object.entries(part).sort(([a], [b]) => (a < b ? -1 : 1))) : part,
  );
  return createHash("sha256").update(text).digest("hex");
}
