import { PassThrough, type Readable } from "node:stream";
import { attempt } from "../../errors.js";
import { isObject } from "../../json.js";
import type { Denial } from "../enforcer.js";

const START = '{"kind":"';
const MAX_REPORT_LENGTH = 32 * 1024;
const MAX_DENIALS = 100;

/** The launcher reports denials as lines of JSON on the tool's stderr. Gives that stream without them. */
export function divertReports(stderr: Readable, denials: Denial[]): Readable {
  const rest = new PassThrough();
  let held = "";
  const pass = (length: number): void => {
    if (length > 0) rest.write(held.slice(0, length), "latin1");
    held = held.slice(length);
  };
  stderr.on("data", (chunk: Buffer) => {
    held += chunk.toString("latin1");
    for (let start = held.indexOf(START); start >= 0; start = held.indexOf(START)) {
      pass(start);
      const end = held.indexOf("\n") + 1;
      if (end === 0 && held.length < MAX_REPORT_LENGTH) return;
      const denial = denialIn(held.slice(0, end));
      if (denial === undefined) pass(START.length);
      else held = held.slice(end);
      if (denial && denials.push(denial) > MAX_DENIALS) denials.shift();
    }
    const brace = held.lastIndexOf("{");
    pass(brace >= 0 && START.startsWith(held.slice(brace)) ? brace : held.length);
  });
  stderr.on("close", () => rest.end(held, "latin1"));
  return rest;
}

function denialIn(line: string): Denial | undefined {
  if (!line.includes('"mechanism"')) return undefined;
  const report: unknown = attempt(() => JSON.parse(Buffer.from(line, "latin1").toString()));
  if (!isObject(report)) return undefined;
  if (report.kind === "network") return { action: "network", target: String(report.target) };
  if (report.kind !== "filesystem") return undefined;
  return { action: report.operation === "write" ? "write" : "read", target: String(report.path) };
}
