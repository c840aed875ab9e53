import type { Call, Output } from "../../call/call.js";
import { readOutput } from "../../formats/registry.js";
import type { Host } from "../../host.js";
import { execute } from "../../process/execute.js";
import { openCell, prepareCell } from "../../sandbox/cell.js";
import { attachFiles } from "../../scratch/attach.js";
import { readOutputFile } from "../../scratch/read.js";
import { stageFiles } from "../../scratch/stage.js";
import type { CommandBinding, ToolSpec } from "../../spec.js";
import { planCommand, programOf } from "./plan.js";

/** Starts a sandbox for the first command among `tools`. It also serves any other with the same grants. */
export async function warmUpCommands(host: Host, tools: ToolSpec[]): Promise<void> {
  for (const tool of tools)
    if (tool.binding.kind === "command")
      return prepareCell(host, tool, programOf({ host, tool }, tool.binding));
}

export async function runCommand(call: Call, binding: CommandBinding): Promise<Output> {
  const { output: format, outputFile, stderr, okExitCodes } = binding;
  const cell = await openCell(call.host, call.tool, programOf(call, binding), call.workDir);
  try {
    const command = planCommand(call, binding, cell.scratch);
    const staged = await stageFiles(call, binding.stage, cell.scratch);
    const needsWholeStdout = format !== "text" && outputFile === undefined;
    const { stdout } = await execute(call, cell, command, { stderr, okExitCodes, needsWholeStdout });
    await attachFiles(call, cell.scratch, staged);
    const output =
      outputFile === undefined ? stdout : await readOutputFile(call, cell.scratch, outputFile, staged);
    return readOutput(call, format, output);
  } finally {
    await cell.close();
  }
}
