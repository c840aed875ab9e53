import { readFileSync } from "node:fs";
import { dirname, extname, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import type { Loader, Message, Plugin } from "esbuild";
import { messageOf } from "../runtime/errors.js";
import { type Handlers, handlerKey } from "../runtime/handler.js";
import { packageFile, resolveLocation, SHIPPED_PREFIX } from "../runtime/locations.js";
import type { Location } from "../runtime/spec.js";
import { suggest } from "../runtime/suggest.js";
import { type Diagnostic, ManifestError } from "./diagnostic.js";
import type { Manifest } from "./manifest/load.js";

export const RUNTIME_FILE = "dist/runtime.js";

/** A shipped manifest's handlers are compiled with the package. */
export function handlerFile(baseDir: string, module: Location): string {
  if (!module.startsWith(SHIPPED_PREFIX)) return resolveLocation(baseDir, module);
  return packageFile(`dist/manifests/${module.slice(SHIPPED_PREFIX.length).replace(/\.ts$/, ".js")}`);
}

export interface CompiledHandlers {
  /** What to import for each handler module. */
  urls: Map<Location, string>;
  diagnostics: Diagnostic[];
  /** The source files that went in. */
  sources: string[];
}

/** Compiles the manifest's handlers without running them, and finds syntax errors and missing exports. */
export async function compileHandlers({ baseDir, handlers }: Manifest): Promise<CompiledHandlers> {
  const compiled: CompiledHandlers = { urls: new Map(), diagnostics: [], sources: [] };
  for (const module of new Set(handlers.map(({ value }) => value.module))) {
    const file = handlerFile(baseDir, module);
    if (module.startsWith(SHIPPED_PREFIX)) {
      compiled.urls.set(module, pathToFileURL(file).href);
      continue;
    }
    const { code, exports, errors, inputs } = await compile(file);
    compiled.sources.push(...inputs);
    compiled.diagnostics.push(...errors.map((error) => diagnosticOf(error, file)));
    if (errors.length > 0) continue;
    const named = `${code}\n//# sourceURL=${pathToFileURL(file).href}`;
    compiled.urls.set(module, `data:text/javascript;base64,${Buffer.from(named).toString("base64")}`);
    for (const { value, place } of handlers)
      if (value.module === module && !exports.includes(value.export))
        compiled.diagnostics.push({
          severity: "error",
          ...place.position,
          message: `${module} has no export "${value.export}".`,
          suggestion:
            exports.length > 0 ? suggest(value.export, exports) : "Put `export` before the function.",
        });
  }
  return compiled;
}

export async function importHandlers({ handlers }: Manifest, { urls }: CompiledHandlers): Promise<Handlers> {
  const imported: Record<string, unknown> = {};
  for (const { value, place } of handlers) {
    try {
      imported[handlerKey(value)] = (await import(urls.get(value.module) ?? ""))[value.export];
    } catch (error) {
      const message = `${value.module} failed while it was loaded: ${messageOf(error).slice(0, 1000)}`;
      throw new ManifestError([{ severity: "error", ...place.position, message }]);
    }
  }
  return imported;
}

async function compile(
  file: string,
): Promise<{ code: string; exports: string[]; errors: Message[]; inputs: string[] }> {
  const { build } = await import("esbuild");
  try {
    const { outputFiles, metafile } = await build({
      entryPoints: [file],
      absWorkingDir: dirname(file),
      bundle: true,
      write: false,
      metafile: true,
      format: "esm",
      platform: "node",
      target: "node20",
      logLevel: "silent",
      banner: { js: requireBanner(JSON.stringify(file)) },
      plugins: [
        runtimeAt(pathToFileURL(packageFile(RUNTIME_FILE)).href),
        ownImportMeta((source) => JSON.stringify(pathToFileURL(source).href)),
      ],
    });
    return {
      code: outputFiles[0]?.text ?? "",
      exports: Object.values(metafile.outputs).flatMap((output) => output.exports),
      errors: [],
      inputs: Object.keys(metafile.inputs).map((input) => resolve(dirname(file), input)),
    };
  } catch (error) {
    return { code: "", exports: [], errors: buildErrors(error), inputs: [file] };
  }
}

/** What ES modules lack but bundled code may use. `url` is the code for the bundle's own URL. */
export function requireBanner(url: string): string {
  return [
    'import { createRequire as __createRequire } from "node:module";',
    'import { dirname as __folderOf } from "node:path";',
    'import { fileURLToPath as __pathOf } from "node:url";',
    `const require = __createRequire(${url});`,
  ].join(" ");
}

/** Handlers get the runtime that runs them, whether or not their project has toolcast installed. */
export function runtimeAt(path: string): Plugin {
  return {
    name: "toolcast-runtime",
    setup: (build) => build.onResolve({ filter: /^toolcast\/runtime$/ }, () => ({ path, external: true })),
  };
}

/** Keeps `import.meta` true for each source file. `urlOf` gives the code for a file's URL. */
export function ownImportMeta(urlOf: (source: string) => string): Plugin {
  return {
    name: "own-import-meta",
    setup: (build) =>
      build.onLoad({ filter: /\.m?[jt]s$/ }, async ({ path }) => {
        const source = readFileSync(path, "utf8");
        if (!source.includes("import.meta")) return undefined;
        const loader: Loader = extname(path).endsWith("ts") ? "ts" : "js";
        const url = urlOf(path);
        const banner = `const __meta = { url: ${url}, filename: __pathOf(${url}), dirname: __folderOf(__pathOf(${url})) };`;
        const options = { loader, banner, define: { "import.meta": "__meta" }, sourcefile: path };
        return { contents: (await build.esbuild.transform(source, options)).code };
      }),
  };
}

export function buildErrors(error: unknown): Message[] {
  if (error instanceof Error && "errors" in error && Array.isArray(error.errors)) return error.errors;
  throw error;
}

export function diagnosticOf({ text, location }: Message, entry: string): Diagnostic {
  const { file = entry, line = 1, column = 0, lineText = "" } = location ?? {};
  return {
    severity: "error",
    file: resolve(dirname(entry), file),
    line,
    column: column + 1,
    lineText,
    message: text,
  };
}
