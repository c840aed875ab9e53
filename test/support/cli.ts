import { execFile } from "node:child_process";
import { join } from "node:path";
import { checkout } from "./folders.js";

export const cli = join(checkout, "dist/cli.js");

/** Runs a program to its end, and gives `{ status, stdout, stderr }`. */
export function run(program, args, { env, ...options } = {}) {
  return new Promise((resolve) => {
    const settings = { env: { ...process.env, ...env }, maxBuffer: 2 ** 28, ...options };
    execFile(program, args, settings, (error, stdout, stderr) =>
      resolve({ status: error ? (error.code ?? error.signal) : 0, stdout, stderr }),
    );
  });
}

export const toolcast = (args, options) => run(process.execPath, [cli, ...args], options);
