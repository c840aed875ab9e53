import { existsSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { buildServer } from "../build/build.js";
import { displayPath, formatDiagnostics } from "../diagnostic.js";
import { checkManifest, requireManifest } from "../load.js";

export async function build(reference: string, flags: { out?: string }): Promise<void> {
  const { manifest, warnings } = requireManifest(await checkManifest(reference));
  if (warnings.length > 0) console.error(`${formatDiagnostics(warnings)}\n`);
  const { entry, baseDir } = await buildServer(manifest, flags.out ?? join("build", manifest.spec.name));
  console.log(`Built ${manifest.spec.name}. Run it with: node ${displayPath(entry)}`);
  if (baseDir !== dirname(entry)) console.log(`Its relative paths start at ${displayPath(baseDir)}.`);
  for (const [name, { path, from }] of Object.entries(manifest.spec.roots)) {
    const fallback = path.replace(/^\$\{\w+:-(.*)\}$/, "$1");
    if (from === "." && !/^[$~]/.test(fallback) && !existsSync(resolve(baseDir, fallback)))
      console.error(
        `note: the root "${name}" is not in the build. List it under \`files\`, or run with --root ${name}=DIR.`,
      );
  }
}
