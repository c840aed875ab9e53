import { build } from "esbuild";
import { globSync } from "tinyglobby";
import { expect, test } from "vitest";
import { checkout } from "./support/folders.js";

const GENERATOR_PACKAGES = /^(yaml|zod|handlebars|json-schema-to-typescript|esbuild|typescript)($|\/)/;

test.each(["runtime", "generated", "manifests"])(
  "%s/ imports neither the generator nor its packages",
  async (folder) => {
    const { metafile } = await build({
      absWorkingDir: checkout,
      entryPoints: globSync(`${folder}/**/*.ts`, { cwd: checkout }),
      bundle: true,
      packages: "external",
      platform: "node",
      format: "esm",
      outdir: "unused",
      write: false,
      metafile: true,
    });
    const imported = Object.values(metafile.inputs).flatMap(({ imports }) => imports.map(({ path }) => path));
    expect(imported.length).toBeGreaterThan(0);
    expect(imported.filter((path) => path.startsWith("generator/") || GENERATOR_PACKAGES.test(path))).toEqual(
      [],
    );
  },
);
