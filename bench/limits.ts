// Measures that a server stays bounded under load, on Linux:
//   npm run build && npx tsx bench/limits.ts
// TOOLCAST_SANDBOX=launcher measures the other sandbox. The exit status is 1 where a bound is broken.
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { attempt } from "../runtime/errors.js";
import { packageFile } from "../runtime/locations.js";

const MANIFEST = {
  name: "limits",
  tools: [
    {
      name: "echo",
      description: "Gives its text back.",
      inputSchema: { type: "object", properties: { text: { type: "string" } }, required: ["text"] },
      command: ["/bin/echo", "{{text}}"],
    },
    { name: "flood", description: "Prints 200 MB.", command: ["sh", "-c", "yes | head -c 200000000"] },
  ],
};

interface Server {
  pid: number;
  tmp: string;
  call(name: string, args?: Record<string, string>): Promise<string>;
}

async function withServer(measure: (server: Server) => Promise<boolean>): Promise<void> {
  const folder = mkdtempSync(join(tmpdir(), "toolcast-bench-"));
  const [project, tmp] = [join(folder, "project"), join(folder, "tmp")];
  for (const part of [project, tmp]) mkdirSync(part);
  writeFileSync(join(project, "toolcast.yaml"), JSON.stringify(MANIFEST));
  const { PATH = "", TOOLCAST_SANDBOX = "" } = process.env;
  const transport = new StdioClientTransport({
    command: process.execPath,
    args: [packageFile("dist/cli.js"), "serve", project],
    env: { PATH, TOOLCAST_SANDBOX, TMPDIR: tmp },
  });
  const client = new Client({ name: "limits", version: "1" });
  await client.connect(transport);
  const call = async (name: string, args = {}): Promise<string> => {
    const { content, isError } = await client.callTool({ name, arguments: args }, { timeout: 600_000 });
    const text = content.map((block) => (block.type === "text" ? block.text : "")).join("");
    if (isError) throw new Error(text);
    return text;
  };
  try {
    if (!(await measure({ pid: transport.pid ?? 0, tmp, call }))) process.exitCode = 1;
  } finally {
    await client.close();
    rmSync(folder, { recursive: true });
  }
}

function megabytes(pid: number, field: "VmRSS" | "VmHWM"): number {
  const line = readFileSync(`/proc/${pid}/status`, "utf8")
    .split("\n")
    .find((text) => text.startsWith(field));
  return Math.round((Number(line?.match(/\d+/)) * 1024) / 1e6);
}

function descendants(pid: number): number {
  const children =
    attempt(() => readFileSync(`/proc/${pid}/task/${pid}/children`, "utf8").match(/\d+/g)) ?? [];
  return children.map((child) => 1 + descendants(Number(child))).reduce((sum, count) => sum + count, 0);
}

async function burst({ pid, call }: Server): Promise<boolean> {
  let most = 0;
  const watch = setInterval(() => (most = Math.max(most, descendants(pid))), 50);
  const start = performance.now();
  const answers = await Promise.all(Array.from({ length: 1000 }, (_, at) => call("echo", { text: `${at}` })));
  clearInterval(watch);
  const right = answers.filter((text, at) => text === `${at}\n`).length;
  const seconds = ((performance.now() - start) / 1000).toFixed(1);
  console.log(
    `1,000 calls at once: ${right} answered rightly in ${seconds} s, with at most ${most} processes`,
  );
  return right === 1000;
}

async function flood({ pid, call }: Server): Promise<boolean> {
  await call("flood");
  const peak = megabytes(pid, "VmHWM");
  console.log(`200 MB of output: the server's memory peaked at ${peak} MB`);
  return peak < 200;
}

async function endure({ pid, tmp, call }: Server): Promise<boolean> {
  const samples = [];
  for (let calls = 2000; calls <= 10_000; calls += 2000) {
    const caller = async (): Promise<void> => {
      for (let turn = 0; turn < 500; turn++) await call("echo", { text: "a" });
    };
    await Promise.all([caller(), caller(), caller(), caller()]);
    await setTimeout(1000);
    samples.push({
      calls,
      megabytes: megabytes(pid, "VmRSS"),
      descriptors: readdirSync(`/proc/${pid}/fd`).length,
      processes: descendants(pid),
      folders: readdirSync(tmp).flatMap((name) => readdirSync(join(tmp, name))).length,
    });
  }
  console.table(samples);
  const [first, last] = [samples[0], samples.at(-1)];
  if (!first || !last) return false;
  const counts = ["descriptors", "processes", "folders"] as const;
  return last.megabytes < 1.2 * first.megabytes && counts.every((key) => last[key] <= first[key]);
}

for (const measure of [burst, flood, endure]) await withServer(measure);
