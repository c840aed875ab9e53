import { existsSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { defaultOf } from "../../runtime/variables.js";
import { displayPath, formatDiagnostics } from "../diagnostic.js";
import * as toolcast from "../index.js";

export async function build(reference: string, flags: { out?: string }): Promise<void> {
  const { spec, entry, baseDir, warnings } = await toolcast.build(reference, flags);
  if (warnings.length > 0) console.error(`${formatDiagnostics(warnings)}\n`);
  console.log(`Built ${spec.name}. Run it with: node ${displayPath(entry)}`);
  if (baseDir !== dirname(entry)) console.log(`Its relative paths start at ${displayPath(baseDir)}.`);
  for (const [name, { path, from }] of Object.entries(spec.roots)) {
    const fallback = defaultOf(path);
    if (from === "." && !/^[$~]/.test(fallback) && !existsSync(resolve(baseDir, fallback)))
      console.error(
        `note: the root "${name}" is not in the build. List it under \`files\`, or run with --root ${name}=DIR.`,
      );
  }
}
