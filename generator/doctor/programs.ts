import { programOf } from "../../runtime/bindings/command/plan.js";
import { messageOf } from "../../runtime/errors.js";
import type { Host } from "../../runtime/host.js";
import { policyOf } from "../../runtime/sandbox/policy.js";
import type { Verdict } from "./check.js";

export function checkPrograms(host: Host): Verdict[] {
  const verdicts = new Map<string, Verdict>();
  for (const tool of host.tools.values()) {
    if (tool.binding.kind !== "command") continue;
    const program = programOf({ host, tool }, tool.binding);
    const key = JSON.stringify([program, tool.env.PATH]);
    if (verdicts.has(key)) continue;
    const subject = `program ${program}`;
    try {
      verdicts.set(key, {
        subject,
        ok: true,
        text: policyOf(host, tool, program).programFiles.join(", run by "),
      });
    } catch (error) {
      verdicts.set(key, { subject, ok: false, text: `${messageOf(error)} The tool ${tool.name} needs it.` });
    }
  }
  return [...verdicts.values()];
}
