import { dirname, resolve } from "node:path";
import { type BuildOptions, build } from "esbuild";
import { handlerKey } from "../../runtime/handler.js";
import { packageFile } from "../../runtime/locations.js";
import { literal, unicodeEscape } from "../codegen/escape.js";
import { folderUrl } from "../codegen/render.js";
import { fillFile } from "../codegen/templates.js";
import { ManifestError } from "../diagnostic.js";
import {
  buildErrors,
  diagnosticOf,
  handlerFile,
  ownImportMeta,
  RUNTIME_FILE,
  requireBanner,
  runtimeAt,
} from "../handlers.js";
import type { Manifest } from "../manifest/load.js";

export interface Bundle {
  code: string;
  /** The absolute paths of the files that went in. */
  inputs: string[];
}

/** The runtime and its packages, as the one function that the loader compiles through its code cache. */
export async function bundleRuntime(): Promise<Bundle> {
  const { code, inputs } = await bundle({
    entryPoints: [packageFile(RUNTIME_FILE)],
    format: "cjs",
    minify: true,
    // Under Node the SDK would load a copy of Ajv of its own, which the runtime never uses.
    conditions: ["browser"],
    alias: { "zod/v4": packageFile("dist/lazy-zod.js") },
    supported: { "dynamic-import": false },
    define: { "import.meta.url": "__bundleUrl" },
    banner: { js: '(function (module, exports, require, __bundleUrl) { "use strict";' },
    footer: { js: "})" },
  });
  // esbuild leaves regular expressions as they are, and one wide character slows the reading of the whole file.
  return { code: code.replace(/[\u0080-\uffff]/g, unicodeEscape), inputs };
}

export function bundleLoader(): Promise<Bundle> {
  return bundle({ entryPoints: [packageFile("dist/loader.js")], format: "cjs" });
}

/** A further program of the runtime, such as the one that runs a job. */
export function bundleProgram(file: string): Promise<Bundle> {
  return bundle({
    entryPoints: [packageFile(file)],
    minifyWhitespace: true,
    banner: { js: requireBanner("import.meta.url") },
  });
}

/** `wayTo` gives the path from the bundle's folder to where a source file would lie in the built server. */
export async function bundleHandlers(
  { baseDir, file, handlers }: Manifest,
  wayTo: (source: string) => string,
): Promise<Bundle> {
  const distinct = new Map(handlers.map(({ value }) => [handlerKey(value), value]));
  const view = {
    handlers: [...distinct].map(([key, handler]) => ({
      key,
      export: handler.export,
      file: handlerFile(baseDir, handler.module),
    })),
  };
  const urlOf = (source: string): string =>
    `new URL(${literal(folderUrl(wayTo(source)).slice(0, -1))}, import.meta.url).href`;
  try {
    return await bundle({
      stdin: { contents: fillFile("build/handlers.js", view), resolveDir: baseDir },
      absWorkingDir: dirname(file),
      banner: { js: requireBanner("import.meta.url") },
      plugins: [runtimeAt("./runtime.js"), ownImportMeta(urlOf)],
    });
  } catch (error) {
    throw new ManifestError(buildErrors(error).map((message) => diagnosticOf(message, file)));
  }
}

async function bundle({ absWorkingDir = packageFile("."), ...options }: BuildOptions): Promise<Bundle> {
  const { outputFiles, metafile } = await build({
    bundle: true,
    format: "esm",
    platform: "node",
    target: "node20",
    legalComments: "none",
    logLevel: "silent",
    // A tsconfig.json above the package must not send its imports elsewhere.
    tsconfigRaw: {},
    absWorkingDir,
    ...options,
    write: false,
    metafile: true,
  });
  return {
    code: outputFiles[0]?.text ?? "",
    inputs: Object.keys(metafile.inputs).map((input) => resolve(absWorkingDir, input)),
  };
}
