import { startTree, type Tree } from "../../process/tree.js";
import type { Command } from "../enforcer.js";

/** `--no-sandbox`: the command gets its scratch folder and environment, and all the rights of the server. */
export function startUnconfined({ program, args, cwd, env }: Command): Promise<Tree> {
  return startTree(program, args, { cwd, env });
}
