import { planCommand } from "../../runtime/bindings/command/plan.js";
import { validateInput } from "../../runtime/call/input.js";
import { resolvePaths } from "../../runtime/call/paths.js";
import type { Host } from "../../runtime/host.js";
import type { JsonObject } from "../../runtime/json.js";
import type { ToolSpec } from "../../runtime/spec.js";

/** What a call would run. Variables are shown by name only, since they may hold secrets. */
export async function describeDryRun(host: Host, tool: ToolSpec, args: JsonObject): Promise<string> {
  const input = resolvePaths(tool, validateInput(tool, args), host.roots);
  const { binding } = tool;
  if (binding.kind === "handler")
    return `handler: ${binding.module}#${binding.export}\ninput: ${JSON.stringify(input)}`;
  if (binding.kind === "job") return `job: ${binding.action}\ninput: ${JSON.stringify(input)}`;
  if (binding.kind === "r") return `r: ${binding.file}#${binding.function}\ninput: ${JSON.stringify(input)}`;
  const command = planCommand({ host, tool, input }, binding, "/SCRATCH");
  return [
    `argv: ${JSON.stringify([command.program, ...command.args])}`,
    `cwd: ${command.cwd}`,
    `stdin: ${command.stdin === undefined ? "closed" : JSON.stringify(command.stdin)}`,
    `env: ${Object.keys(command.env).join(", ") || "none"}`,
  ].join("\n");
}
