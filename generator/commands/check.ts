import { type Diagnostic, displayPath, formatDiagnostics, hasErrors } from "../diagnostic.js";
import { checkManifest } from "../load.js";
import { counted } from "../wording.js";

export async function check(
  references: string[],
  flags: { format: string; strict?: boolean },
): Promise<void> {
  const diagnostics: Diagnostic[] = [];
  let tools = 0;
  for (const reference of references) {
    const result = await checkManifest(reference);
    for (const diagnostic of result.diagnostics) diagnostics.push(diagnostic);
    tools += result.manifest?.spec.tools.length ?? 0;
  }
  if (hasErrors(diagnostics) || (flags.strict && diagnostics.length > 0)) process.exitCode = 1;
  if (flags.format === "json") {
    const shown = diagnostics.map((diagnostic) => ({ ...diagnostic, file: displayPath(diagnostic.file) }));
    console.log(JSON.stringify(shown, null, 2));
    return;
  }
  const errors = diagnostics.filter(({ severity }) => severity === "error").length;
  const found = `${counted(errors, "error")}, ${counted(diagnostics.length - errors, "warning")}.`;
  if (diagnostics.length > 0) console.error(`${formatDiagnostics(diagnostics)}\n\n${found}`);
  else console.log(`No faults in ${counted(tools, "tool")}.`);
}
