import { inspectR } from "../../runtime/bindings/r/inspect.js";
import { messageOf } from "../../runtime/errors.js";
import type { Host } from "../../runtime/host.js";
import { propertyNamesOf } from "../../runtime/schema/schema.js";
import type { RBinding, ToolSpec } from "../../runtime/spec.js";
import type { Verdict } from "./check.js";

/** R, the packages, the file, the function, and the inputs against its arguments. */
export async function checkR(host: Host): Promise<Verdict[]> {
  const verdicts: Verdict[] = [];
  for (const tool of host.tools.values())
    if (tool.binding.kind === "r")
      verdicts.push({ subject: `R tool ${tool.name}`, ...(await judge(host, tool, tool.binding)) });
  return verdicts;
}

async function judge(host: Host, tool: ToolSpec, binding: RBinding): Promise<Omit<Verdict, "subject">> {
  const inputs = propertyNamesOf(tool.inputSchema, tool.inputSchema);
  try {
    const { version, withoutDefault } = await inspectR(host, tool, binding, inputs);
    const found = `${binding.function} in ${binding.file}, R ${version}`;
    // No fault, since a function may do without an argument that it never uses or tests with missing().
    const unfed = withoutDefault.filter((name) => !inputs.includes(name));
    const note = unfed.length > 0 ? `. Neither an input nor a default gives ${unfed.join(", ")}.` : "";
    return { ok: true, text: found + note };
  } catch (error) {
    return { ok: false, text: messageOf(error) };
  }
}
