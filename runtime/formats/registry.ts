import type { Call, Output, TextOutput } from "../call/call.js";
import { outputTooLarge } from "../call/result.js";
import type { OutputFormat } from "../spec.js";
import { readJson, readJsonLines } from "./json.js";
import { readTable } from "./table.js";
import { decodeText } from "./text.js";

const STRUCTURED: Record<Exclude<OutputFormat, "text">, (text: string, call: Call) => unknown> = {
  json: (text, { tool }) => readJson(text, tool.outputSchema ?? {}),
  jsonl: readJsonLines,
  csv: (text, { tool, report }) => readTable(text, ",", tool.outputSchema ?? {}, report),
  tsv: (text, { tool, report }) => readTable(text, "\t", tool.outputSchema ?? {}, report),
};

export function readOutput(call: Call, format: OutputFormat, output: TextOutput): Output {
  if (format === "text") return output;
  if (output.totalBytes > call.tool.maxOutputBytes) throw outputTooLarge(call.tool);
  return { data: STRUCTURED[format](decodeText(output.bytes, call.report).replace(/^\uFEFF/, ""), call) };
}
