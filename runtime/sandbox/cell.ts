import { spawn } from "node:child_process";
import { once } from "node:events";
import type { Readable, Writable } from "node:stream";
import { messageOf, ToolError } from "../errors.js";
import type { Host } from "../host.js";
import { makeScratch, removeScratch } from "../scratch/folder.js";
import type { ToolSpec } from "../spec.js";

export interface Command {
  /** A name to look for on PATH, or an absolute path. */
  program: string;
  args: string[];
  cwd: string;
  /** The tool's own variables. The cell adds PATH, HOME and the like. */
  env: Record<string, string>;
  stdin?: string | undefined;
}

/** A place for one process tree, with a tool's grants and a scratch folder. */
export interface Cell {
  scratch: string;
  /** Starts the cell's one command. */
  start(command: Command): Promise<Running>;
  /** Ends whatever still runs, and removes the scratch folder if the cell made it. */
  close(): Promise<void>;
}

export interface Running {
  stdin: Writable;
  stdout: Readable;
  stderr: Readable;
  /** Settles when the program has exited, its children are gone and its output is read. */
  ended: Promise<Exit>;
  /** Ends the whole process tree. */
  kill(): void;
  /** Where a failure with this text looks like a denial, a sentence that names the manifest key to allow it. */
  explain(failure: string): string | undefined;
}

export interface Exit {
  code: number | null;
  signal: string | null;
}

/** Opens a cell in which `program` can run. With `workDir`, that folder serves as scratch and is left in place. */
export async function openCell(
  _host: Host,
  _tool: ToolSpec,
  _program: string,
  workDir?: string,
): Promise<Cell> {
  const scratch = workDir ?? makeScratch();
  let running: Running | undefined;
  return {
    scratch,
    async start({ program, args, cwd, env }): Promise<Running> {
      const base = { PATH: process.env.PATH, HOME: scratch, TMPDIR: scratch, LANG: "C.UTF-8" };
      const child = spawn(program, args, { cwd, env: { ...base, ...env }, detached: true });
      await once(child, "spawn").catch((error) => {
        throw new ToolError(`Could not start ${program}: ${messageOf(error)}`);
      });
      const kill = (): void => {
        try {
          if (child.pid) process.kill(-child.pid, "SIGKILL");
        } catch {
          // The group is gone already.
        }
      };
      child.on("exit", kill);
      child.stdin.on("error", () => {});
      const ended = once(child, "close").then(([code, signal]) => ({ code, signal }));
      const { stdin, stdout, stderr } = child;
      running = { stdin, stdout, stderr, ended, kill, explain: () => undefined };
      return running;
    },
    async close(): Promise<void> {
      running?.kill();
      await running?.ended;
      if (workDir === undefined) await removeScratch(scratch);
    },
  };
}
