import { setImmediate } from "node:timers/promises";
import { warmUpBindings } from "../bindings/registry.js";
import { attempt } from "../errors.js";
import { type Host, perHost } from "../host.js";
import type { ToolSpec } from "../spec.js";
import { inputCheckOf } from "./input.js";
import { outputCheckOf } from "./result.js";

const MAX_CHECKS_AHEAD = 8;

const stateOf = perHost(() => ({ isWarm: false }));

/** Does what a first call would wait for. Whatever fails here, that call meets too and reports. */
export async function warmUp(host: Host, tools: ToolSpec[]): Promise<void> {
  const state = stateOf(host);
  if (state.isWarm || host.closed) return;
  state.isWarm = true;
  await Promise.allSettled([
    warmUpBindings(host, tools),
    import("./road.js"),
    import("./rounds.js"),
    compileChecks(tools.slice(0, MAX_CHECKS_AHEAD)),
  ]);
}

async function compileChecks(tools: ToolSpec[]): Promise<void> {
  for (const tool of tools) {
    // A call that has come goes first.
    await setImmediate();
    attempt(() => [inputCheckOf(tool), outputCheckOf(tool)]);
  }
}
