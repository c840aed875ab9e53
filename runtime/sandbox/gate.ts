import { readFileSync } from "node:fs";
import { ToolError } from "../errors.js";
import { packageFile } from "../locations.js";
import type { Tree } from "../process/tree.js";
import type { Command } from "./enforcer.js";

const READY = "\x01";
const SETUP_TIMEOUT_MS = 30_000;

let script: string | undefined;

/** The command line of a sandbox's first process. The script goes as text, since its file is outside. */
export function gateArgv(words: string[]): string[] {
  script ??= readFileSync(packageFile("runtime/sandbox/gate.sh"), "utf8").replace(/^\s*#.*\n/gm, "");
  return ["/bin/sh", "-c", script, "toolcast", ...words];
}

/** Waits until the sandbox stands, so that a failure to set it up never passes for the tool's exit status. */
export function untilReady(tree: Tree): Promise<void> {
  const timer = setTimeout(tree.kill, SETUP_TIMEOUT_MS);
  return new Promise<void>((resolve, reject) => {
    let said = "";
    const listen = (chunk: Buffer): void => {
      said += chunk;
      if (!said.endsWith(READY)) return;
      tree.stderr.off("data", listen);
      resolve();
    };
    tree.stderr.on("data", listen);
    tree.ended.then(() => reject(new ToolError(`The sandbox did not start. ${said}`.trim())), reject);
  }).finally(() => clearTimeout(timer));
}

/**
 * Lets the gate run, with `words` after those that it started with. The variables go this way too:
 * on a command line other users would see them, and in the enforcer's environment they could steer it.
 */
export function release(tree: Tree, { cwd, env }: Command, words: string[]): void {
  const variables = Object.entries(env).map(([name, value]) => field("env", `${name}=${value}`));
  const fields = [
    field("cwd", cwd),
    ...variables,
    ...words.map((word) => field("arg", word)),
    field("run", ""),
  ];
  tree.stdin.write(fields.join(""));
}

function field(kind: string, text: string): string {
  const lines = text.split("\n");
  return lines.map((line, at) => `${at < lines.length - 1 ? "part" : kind}\n${line}\n`).join("");
}
