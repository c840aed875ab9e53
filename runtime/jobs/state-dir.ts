import { homedir } from "node:os";
import { join, resolve } from "node:path";
import type { Host } from "../host.js";
import { expandHome } from "../locations.js";

/** Where a server keeps its jobs. It need not exist yet. */
export function stateDirOf({ options, spec }: Pick<Host, "options" | "spec">): string {
  if (options.stateDir !== undefined) return resolve(expandHome(options.stateDir));
  return resolve(process.env.XDG_STATE_HOME || join(homedir(), ".local", "state"), "toolcast", spec.name);
}
