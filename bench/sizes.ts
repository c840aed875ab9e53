// Run with `npx tsx bench/sizes.ts`, after `npm run build`: each command at a usual size, and at ten times that.
import { execFile } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { connect, HOST_ENV } from "./client.js";
import { medians, printRatio } from "./measure.js";
import { CLI, sampleManifest, WORK } from "./sample.js";

const folders = [sampleManifest(30), sampleManifest(300)];
const toolcast = (cwd: string, line: string): Promise<unknown> =>
  promisify(execFile)(process.execPath, [CLI, ...line.split(" ")], { cwd, env: HOST_ENV });

for (const cwd of folders) await toolcast(cwd, "test --update");
for (const line of [
  "--help",
  "check",
  "call . echo_0 text=a",
  "test",
  "diff . .",
  "generate --check",
  "build",
]) {
  if (line.startsWith("generate")) for (const cwd of folders) await toolcast(cwd, "generate");
  const contenders = folders.map((cwd) => ({ run: () => toolcast(cwd, line) }));
  printRatio(`${line}, 30 tools: 300`, await medians(contenders, { rounds: 5 }));
}
const starts = folders.map((folder) => ({
  run: async () => (await connect([CLI, "serve", folder])).close(),
}));
printRatio("serve, list and close, 30 tools: 300", await medians(starts, { rounds: 5 }));

const tables = join(WORK, "tables");
const ROW_COUNTS = [5000, 50_000];
const row = { type: "object", properties: { ID: { type: "string" }, DV: { type: "number" } } };
const tools = ROW_COUNTS.map((count) => ({
  name: `rows_${count}`,
  description: "Print a table.",
  outputSchema: { type: "object", properties: { rows: { type: "array", items: row } } },
  command: { argv: ["cat", `${count}.csv`], output: "csv" },
}));
mkdirSync(tables, { recursive: true });
writeFileSync(join(tables, "toolcast.yaml"), JSON.stringify({ name: "tables", tools }));
for (const count of ROW_COUNTS) {
  const lines = Array.from({ length: count }, (_, at) => `${at},${(at / 7).toFixed(4)}\n`);
  writeFileSync(join(tables, `${count}.csv`), `ID,DV\n${lines.join("")}`);
}
const server = await connect([CLI, "serve", tables]);
const calls = tools.map(({ name }) => ({ run: () => server.call(name, {}) }));
printRatio("A call with CSV output, 5,000 rows: 50,000", await medians(calls, { rounds: 7 }));
await server.close();
