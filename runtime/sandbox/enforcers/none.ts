import { startTree, type Tree } from "../../process/tree.js";
import type { Command } from "../enforcer.js";
import type { Policy } from "../policy.js";

/** `--no-sandbox`: the command gets its scratch folder and environment, and all the rights of the server. */
export function startUnconfined(policy: Policy, { program, args, cwd, env }: Command): Promise<Tree> {
  return startTree(program, args, { cwd, env: { ...policy.env, ...env } });
}
