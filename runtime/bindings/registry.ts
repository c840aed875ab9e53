import type { Call, Output } from "../call/call.js";
import type { Host } from "../host.js";
import type { ToolSpec } from "../spec.js";

/** Runs the tool's binding, which is loaded at first use. A binding must stop when the call's signal aborts. */
export async function runBinding(call: Call): Promise<Output> {
  const { binding } = call.tool;
  switch (binding.kind) {
    case "command":
      return (await import("./command/command.js")).runCommand(call, binding);
    case "r":
      return (await import("./r/r.js")).runR(call, binding);
    case "handler":
      return (await import("./handler/handler.js")).runHandler(call, binding);
    case "job":
      return (await import("../jobs/tools.js")).runJobTool(call, binding);
  }
}

/** Lets the answer to `tools/list` leave first, also where the client shares a core with the server. */
const WARM_UP_DELAY_MS = 20;

/** Starts what is slow to start for the tools that a client has just been told of. */
export function warmUp(host: Host, tools: ToolSpec[]): void {
  // A job's runner starts its own R.
  const inR = tools.filter((tool) => tool.binding.kind === "r" && !tool.job);
  if (inR.length === 0) return;
  setTimeout(async () => (await import("./r/r.js")).warmUpR(host, inR), WARM_UP_DELAY_MS).unref();
}
