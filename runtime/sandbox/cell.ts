import { mkdirSync } from "node:fs";
import { isDeepStrictEqual } from "node:util";
import { attempt, ToolError } from "../errors.js";
import type { Host } from "../host.js";
import type { Tree } from "../process/tree.js";
import { makeScratch, removeScratch } from "../scratch/folder.js";
import type { ToolSpec } from "../spec.js";
import type { Command, Confined, Enforcer } from "./enforcer.js";
import { enforcerOf } from "./enforcers/choose.js";
import { startUnconfined } from "./enforcers/none.js";
import { explainFailure, explainHidden } from "./explain.js";
import { gateArgv, release, untilReady } from "./gate.js";
import { realPathOf, statOf } from "./grants/disk.js";
import { grantsOf, type Policy, policyOf } from "./policy.js";
import { mayRead } from "./rules.js";

export type { Exit } from "../process/tree.js";
export type { Command } from "./enforcer.js";

/** A place for one process tree, with a tool's grants and a scratch folder. */
export interface Cell {
  scratch: string;
  /** Starts the cell's one command. */
  start(command: Command): Promise<Running>;
  /** Whether a cell opened now would see the same. A long-lived one must be replaced when it would not. */
  isCurrent(): boolean;
  /** Ends whatever still runs, and removes the scratch folder if the cell made it. */
  close(): Promise<void>;
}

export interface Running extends Tree {
  /** Where a failure with this text looks like a denial, a sentence that names the manifest key to allow it. */
  explain(failure: string): string | undefined;
}

/** Opens a cell in which `program` can run. With `workDir`, that folder serves as scratch and is left in place. */
export async function openCell(host: Host, tool: ToolSpec, program: string, workDir?: string): Promise<Cell> {
  const enforcer = await enforcerOf(host);
  for (const name of tool.writes) mkdirSync(host.roots[name] ?? "", { recursive: true });
  const grants = grantsOf(host, tool, program);
  const scratch = workDir ?? makeScratch();
  const policy = policyOf(grants, scratch);
  let starting: Promise<Confined> | undefined;
  return {
    scratch,
    async start(given): Promise<Running> {
      const command = { ...given, env: { ...policy.env, HOME: scratch, TMPDIR: scratch, ...given.env } };
      requireFolder(command.cwd, enforcer && policy);
      starting = enforcer ? startConfined(enforcer, policy, command) : startUnconfined(command);
      const tree = await starting;
      return {
        ...tree,
        explain: (failure) => enforcer && explainFailure(policy, command.cwd, failure, tree.denials),
      };
    },
    isCurrent: () =>
      attempt(() => isDeepStrictEqual(policyOf(grantsOf(host, tool, program), scratch), policy)) ?? false,
    async close(): Promise<void> {
      const tree = await starting?.catch(() => undefined);
      tree?.kill();
      await tree?.ended;
      if (workDir === undefined) await removeScratch(scratch);
    },
  };
}

async function startConfined(enforcer: Enforcer, policy: Policy, command: Command): Promise<Confined> {
  const tree = await enforcer.confine(policy, gateArgv([command.program, ...command.args]));
  await untilReady(tree);
  release(tree, command, []);
  return tree;
}

function requireFolder(cwd: string, policy: Policy | undefined): void {
  const real = statOf(cwd)?.isDirectory() && realPathOf(cwd);
  if (!real) throw new ToolError(`The working folder ${cwd} does not exist. Mend the tool's \`cwd\`.`);
  if (policy && !mayRead(policy, real) && !policy.workFolders.includes(real))
    throw new ToolError(`The tool cannot start in its \`cwd\`. ${explainHidden(policy, real)}`);
}
