import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { run } from "./cli.js";
import { checkout } from "./folders.js";

/** The arguments with which `node` runs a TypeScript file. */
export const withTsx = (file) => ["--import", import.meta.resolve("tsx"), file];

/** Makes toolcast and Node's types importable from `folder`, as an install would. */
export function linkPackage(folder) {
  mkdirSync(join(folder, "node_modules"), { recursive: true });
  symlinkSync(checkout, join(folder, "node_modules/toolcast"));
  for (const scope of ["@types", "@modelcontextprotocol"])
    symlinkSync(join(checkout, "node_modules", scope), join(folder, "node_modules", scope));
}

export function typeCheck(folder, files) {
  const flags = ["--strict", "--noUnusedLocals", "--noUnusedParameters", "--noEmit", "--skipLibCheck"];
  const target = ["--module", "nodenext", "--target", "es2022", "--types", "node"];
  return run(join(checkout, "node_modules/.bin/tsc"), [...flags, ...target, ...files], { cwd: folder });
}
