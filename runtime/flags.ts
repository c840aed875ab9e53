import { type Command, CommanderError, InvalidArgumentError, Option } from "commander";
import { UsageError } from "./errors.js";
import { EXECUTOR_NAMES } from "./jobs/types.js";
import type { ServerOptions } from "./options.js";

const EVERY_TOOL = "*";

/** The flags as commander parses them. */
export interface ServerFlags extends Omit<ServerOptions, "allowWrite" | "roots"> {
  allowWrite?: string[];
  root?: Record<string, string>;
}

/** The flags that `serve`, `call`, `test`, a generated `main.ts` and a built server share. */
export function addServerFlags(command: Command): Command {
  return command
    .optionsGroup("Server flags:")
    .option("--allow-write [=TOOL,…]", "serve tools that are not read-only: all, or those named", addNames)
    .option("--tools <TOOL,…>", "serve only these tools", addNames)
    .option("--no-sandbox", "run programs with all your own rights")
    .option("--grant <SCOPE>", "give the caller a scope (repeatable)", addNames)
    .option("--root <NAME=DIR>", "use DIR for a root of the manifest (repeatable)", addRoot)
    .option("--state-dir <DIR>", "keep jobs in DIR (default: ~/.local/state/toolcast/NAME)")
    .addOption(new Option("--executor <NAME>", "what runs new jobs (default: local)").choices(EXECUTOR_NAMES))
    .option("--max-jobs <N>", "how many local jobs run at once (default: the number of cores)", countOf);
}

export function serverOptionsFrom({ allowWrite, root, ...others }: ServerFlags): ServerOptions {
  return { ...others, roots: root, allowWrite: allowWrite?.includes(EVERY_TOOL) || allowWrite };
}

/** Runs a command line. Wrong usage exits with status 2 and no stack trace. */
export async function runCommandLine(command: Command, args: readonly string[]): Promise<void> {
  // A bare --allow-write must not take the next word, such as the manifest, as its value.
  const words = args.map((word) => (word === "--allow-write" ? `--allow-write=${EVERY_TOOL}` : word));
  try {
    await command.parseAsync(words, { from: "user" });
  } catch (error) {
    if (error instanceof UsageError) process.stderr.write(`error: ${error.message}\n`);
    else if (!(error instanceof CommanderError)) throw error;
    process.exitCode = error instanceof CommanderError && error.exitCode === 0 ? 0 : 2;
  }
}

function addNames(text: string, earlier: string[] = []): string[] {
  const names = text.split(",").flatMap((name) => name.trim() || []);
  if (names.length === 0) throw new InvalidArgumentError("Give at least one name.");
  return [...earlier, ...names];
}

function countOf(text: string): number {
  if (!/^[1-9]\d{0,3}$/.test(text)) throw new InvalidArgumentError("Give a whole number from 1 to 9999.");
  return Number(text);
}

function addRoot(text: string, earlier: Record<string, string> = {}): Record<string, string> {
  const [, name, folder] = /^([^=]+)=(.+)$/s.exec(text) ?? [];
  if (!name || !folder) throw new InvalidArgumentError("Write it as NAME=DIR.");
  return { ...earlier, [name]: folder };
}
