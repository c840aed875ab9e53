import { globSync } from "tinyglobby";
import { defineConfig } from "tsup";

const shippedHandlers = globSync("manifests/*/handlers.ts").map((file) => [file.replace(/\.ts$/, ""), file]);

export default defineConfig({
  entry: {
    cli: "generator/cli.ts",
    index: "generator/index.ts",
    runtime: "runtime/index.ts",
    "job-runner": "runtime/jobs/runner.ts",
    loader: "runtime/standalone/loader.ts",
    "lazy-zod": "generator/build/lazy-zod.ts",
    rehearsal: "generator/build/rehearsal.ts",
    ...Object.fromEntries(shippedHandlers),
  },
  format: "esm",
  target: "node20",
  splitting: true,
  external: ["toolcast/runtime"],
  clean: true,
  silent: true,
  removeNodeProtocol: false,
});
