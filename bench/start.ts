// From a built server's start to its first answers, beside servers written by hand.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { build } from "../generator/index.js";
import { HOST_ENV } from "./client.js";
import { median, printRatio } from "./measure.js";
import { compilePeer, sampleManifest } from "./sample.js";

const ROUNDS = 15;
/** No model chooses a tool sooner. */
const THINKING_MS = 300;

interface Start {
  listed: number;
  firstCall: number;
  megabytes: number;
}

/** Speaks the protocol directly, so that no client's own work is counted. */
async function start(args: string[], count: number, thinkingMs: number): Promise<Start> {
  const began = performance.now();
  const child = spawn(process.execPath, args, { env: HOST_ENV, stdio: ["pipe", "pipe", "ignore"] });
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  const send = (message: object): boolean =>
    child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  const ask = async (method: string, params: object): Promise<string> => {
    send({ id: method, method, params });
    for (;;) {
      const line: string = (await lines.next()).value;
      if (line.includes(`"id":"${method}"`)) return line;
    }
  };
  await ask("initialize", {
    protocolVersion: "2025-11-25",
    capabilities: {},
    clientInfo: { name: "bench", version: "1" },
  });
  send({ method: "notifications/initialized" });
  const listing = await ask("tools/list", {});
  const listed = performance.now() - began;

  await sleep(thinkingMs);
  const called = performance.now();
  const reply = await ask("tools/call", { name: "echo_0", arguments: { text: "hello" } });
  const firstCall = performance.now() - called;
  const megabytes =
    Number(/VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${child.pid}/status`, "utf8"))?.[1]) / 1024;
  child.kill();
  await once(child, "exit");
  if (
    JSON.parse(listing).result.tools.length !== count ||
    JSON.parse(reply).result.structuredContent?.said !== "hello"
  )
    throw new Error(`${args.join(" ")} gave a wrong answer: ${reply}`);
  return { listed, firstCall, megabytes };
}

const peers = [await compilePeer("sdk-server"), await compilePeer("fastmcp-server")];
for (const count of [3, 500]) {
  const folder = sampleManifest(count);
  const { entry } = await build(folder, { out: join(folder, "built") });
  const servers = [[entry], ...peers.map((peer) => [peer, String(count)])];
  const runs = servers.map((): Start[] => []);
  for (let round = 0; round < 2 * ROUNDS; round++)
    for (const [at, args] of servers.entries())
      runs[at]?.push(await start(args, count, round % 2 ? THINKING_MS : 0));

  const figures = (key: keyof Start, rounds = (_round: number): boolean => true): number[] =>
    runs.map((starts) => median(starts.filter((_, round) => rounds(round)).map((run) => run[key])));
  const [own = 0, sdk = 0, fastmcp = 0] = figures("listed");
  printRatio(`Start, ${count} tools: SDK`, [own, sdk], count === 3 ? "2.5×" : "4×");
  printRatio(`Start, ${count} tools: fastmcp`, [own, fastmcp], "4×");
  printRatio(
    `First call at once, ${count} tools: SDK`,
    figures("firstCall", (round) => round % 2 === 0),
  );
  printRatio(
    `First call after ${THINKING_MS} ms, ${count} tools: SDK`,
    figures("firstCall", (round) => round % 2 === 1),
  );
  printRatio(`Memory after it, ${count} tools: SDK`, figures("megabytes"), undefined, "MB");
}
