import type { Call, Output } from "../call/call.js";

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
  }
}
