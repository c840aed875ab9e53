import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { once } from "node:events";
import { constants } from "node:os";
import { Duplex, type Readable, type Writable } from "node:stream";
import { attempt, codeOf, messageOf, ToolError } from "../errors.js";
import { endStrays, markTree } from "./strays.js";

/** A program with all that it starts. Listen to its output at once: what nobody takes is dropped. */
export interface Tree {
  stdin: Writable;
  stdout: Readable;
  stderr: Readable;
  /** Settles when the program has exited, its children are gone and its output is read. */
  ended: Promise<Exit>;
  /** Ends the whole process tree. */
  kill(): void;
}

export interface Exit {
  code: number | null;
  /** With a `code`, the signal that a shell reports with that status. */
  signal: string | null;
}

export interface TreeOptions {
  cwd: string;
  env: Record<string, string>;
  /** The program ends all its children itself, also when the server is killed. */
  endsChildren?: boolean;
  /** How many further pipes the program gets, from descriptor 3 on. */
  sidePipes?: number;
}

// A process that got away may hold the pipes open for ever.
const OUTPUT_GRACE_MS = 2000;

/** Starts a program in a session of its own, and sees to it that nothing outlives it. */
export async function startTree(
  program: string,
  args: string[],
  options: TreeOptions,
): Promise<Tree & { sidePipe(descriptor: number): Duplex }> {
  const mark = options.endsChildren ? undefined : markTree();
  let child: ChildProcessWithoutNullStreams;
  try {
    const stdio = Array<"pipe">(3 + (options.sidePipes ?? 0)).fill("pipe");
    child = spawn(program, args, {
      cwd: options.cwd,
      env: { ...options.env, ...mark?.env },
      stdio,
      detached: true,
    });
    await once(child, "spawn");
  } catch (error) {
    throw new ToolError(
      codeOf(error) === "E2BIG"
        ? "The arguments together are too long for a command line. Pass large data through `stdin` or a file."
        : `Could not start ${program}: ${messageOf(error)}`,
    );
  }
  const { pid = Number.NaN, stdin, stdout, stderr } = child;
  const killGroup = (): void => void (attempt(() => process.kill(-pid, "SIGKILL")) ?? child.kill("SIGKILL"));
  let exited = false;
  let grace: NodeJS.Timeout | undefined;
  child.on("exit", () => {
    exited = true;
    killGroup();
    if (mark) endStrays(mark, pid);
    grace = setTimeout(() => setImmediate(() => child.stdio.map((pipe) => pipe?.destroy())), OUTPUT_GRACE_MS);
  });
  stdin.on("error", () => {});
  const ended = once(child, "close").then(([code, signal]): Exit => {
    clearTimeout(grace);
    return code === null ? { code, signal } : exitWith(code);
  });
  const sidePipe = (descriptor: number): Duplex => {
    const pipe = child.stdio[descriptor];
    if (pipe instanceof Duplex) return pipe;
    throw new RangeError(`There is no pipe ${descriptor}.`);
  };
  // Once the program is gone, its id may be another's.
  return { stdin, stdout, stderr, sidePipe, ended, kill: () => void (exited || killGroup()) };
}

export function describeExit({ code, signal }: Exit): string {
  if (code === null) return `was ended by ${signal}`;
  return `failed with exit status ${code}${signal ? `, which usually means that it was ended by ${signal}` : ""}`;
}

const SIGNALS = new Map(
  Object.entries(constants.signals)
    .reverse()
    .map(([name, number]) => [number, name]),
);

export function exitWith(code: number): Exit {
  return { code, signal: SIGNALS.get(code - 128) ?? null };
}
