import { join } from "node:path";
import { displayPath, formatDiagnostics, hasErrors, ManifestError } from "../diagnostic.js";
import { readManifest } from "../manifest/load.js";
import { applyGeneration, type Change, planGeneration } from "../output/plan.js";
import { counted } from "../wording.js";

export async function generate(references: string[], flags: { out: string; check?: boolean }): Promise<void> {
  const results = references.map(readManifest);
  const diagnostics = results.flatMap((result) => result.diagnostics);
  if (hasErrors(diagnostics)) throw new ManifestError(diagnostics);
  if (diagnostics.length > 0) console.error(`${formatDiagnostics(diagnostics)}\n`);
  const manifests = results.flatMap((result) => result.manifest ?? []);
  const changes = await planGeneration(manifests, flags.out);
  const folders = manifests.map(({ spec }) => join(flags.out, spec.name)).join(", ");
  if (changes.length === 0) console.log(`Up to date: ${folders}`);
  else if (flags.check) await reportDrift(changes);
  else {
    applyGeneration(changes);
    for (const { path, after } of changes)
      console.log(`${after === undefined ? "removed" : "wrote"} ${displayPath(path)}`);
  }
}

async function reportDrift(changes: Change[]): Promise<void> {
  const { unifiedDiff } = await import("../output/diff.js");
  for (const { path, before, after } of changes) {
    const name = displayPath(path);
    if (before === undefined) console.log(`missing: ${name}`);
    else if (after === undefined) console.log(`orphaned: ${name}`);
    else console.log(`changed: ${name}\n${unifiedDiff(name, before, after)}`);
  }
  console.error(
    `\n${counted(changes.length, "generated file")} out of date. Run toolcast generate without --check.`,
  );
  process.exitCode = 1;
}
