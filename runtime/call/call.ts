import type { Host } from "../host.js";
import type { JsonObject } from "../json.js";
import type { ToolSpec } from "../spec.js";
import type { Report } from "./report.js";

/** One call, as a binding sees it. */
export interface Call {
  host: Host;
  tool: ToolSpec;
  /** Valid, with defaults filled in and paths made absolute. */
  input: JsonObject;
  report: Report;
  /** Its reason is the `ToolError` to reply with. */
  signal: AbortSignal;
  /** An existing folder to work in and leave in place, in place of a fresh scratch folder. */
  workDir?: string;
}

/** What a binding gives. */
export type Output = { data: unknown } | TextOutput;

export interface TextOutput {
  /** The text, or its head and tail of equal size where `totalBytes` is greater. */
  bytes: Buffer;
  totalBytes: number;
}
