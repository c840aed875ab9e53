import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { promisify } from "node:util";
import { messageOf, ToolError } from "../errors.js";
import { makeScratchParent, OWNER, removeAtExit } from "../scratch/folder.js";

// Node cannot make a pipe. A program makes them, several at a time, since starting it is what costs.
const FIRST_BATCH = 8;
const LARGEST_BATCH = 128;

const stock: string[] = [];
let made = 0;
let making: Promise<void> | undefined;

/** The path of a named pipe that nothing has used. The taker removes it. */
export async function takeFifo(): Promise<string> {
  for (;;) {
    const path = stock.pop();
    // A cleaner of the temporary folder may have taken it.
    if (path !== undefined && existsSync(path)) return path;
    if (path !== undefined) continue;
    making ??= makeBatch().finally(() => {
      making = undefined;
    });
    await making;
  }
}

async function makeBatch(): Promise<void> {
  const parent = makeScratchParent();
  const length = Math.min(FIRST_BATCH + made, LARGEST_BATCH);
  // A random part, since an earlier process with this id may have left its pipes.
  const stem = join(parent, `${OWNER}${Math.random().toString(36).slice(2)}`);
  const paths = Array.from({ length }, (_, at) => `${stem}-${at}`);
  made += length;
  paths.forEach(removeAtExit);
  const env = { PATH: ["/usr/bin", "/bin", process.env.PATH].join(delimiter) };
  await promisify(execFile)("mkfifo", ["-m", "600", ...paths], { cwd: "/", env }).catch((error) => {
    const cause = error.stderr?.split("\n")[0] || messageOf(error);
    throw new ToolError(
      `Could not make pipes in ${parent} (${cause}). Set TMPDIR to a folder on a local disk.`,
    );
  });
  stock.push(...paths);
}
