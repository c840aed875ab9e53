import { createRequire } from "node:module";
import type { ServerSpec } from "../spec.js";

// The start of a built server. Importing a built-in as ESM would load all its lazy parts, so these are required.
const require = createRequire(import.meta.url);
const fs: typeof import("node:fs") = require("node:fs");
const { Script }: typeof import("node:vm") = require("node:vm");
const { crc32 }: Partial<typeof import("node:zlib")> = require("node:zlib");

const BUNDLE = new URL("runtime.cjs", import.meta.url);
const CACHE = new URL("runtime.cache", import.meta.url);
const CHECKSUM_BYTES = 4;

export function readSpec(): ServerSpec {
  return JSON.parse(fs.readFileSync(new URL("spec.json", import.meta.url), "utf8"));
}

/** Loads the bundled runtime through V8's code cache. A cache that is missing, stale or damaged only costs time. */
export function loadRuntime(): object {
  const source = fs.readFileSync(BUNDLE);
  // V8 checks neither the source's content nor the cache's own bytes, and crashes on damage.
  const checksum = crc32 && ((code: Buffer): number => crc32(code, crc32(source)));
  const cachedData = checksum && readCache(checksum);
  // The bundle is one function expression.
  const script = new Script(source.toString(), { filename: BUNDLE.href, cachedData });
  if (checksum && (!cachedData || script.cachedDataRejected))
    process.once("exit", () => writeCache(script.createCachedData(), checksum));
  const module = { exports: {} };
  script.runInThisContext()(module, module.exports, require, BUNDLE.href);
  return module.exports;
}

function readCache(checksum: (code: Buffer) => number): Buffer | undefined {
  try {
    const stored = fs.readFileSync(CACHE);
    const code = stored.subarray(0, -CHECKSUM_BYTES);
    return stored.readUInt32LE(code.length) === checksum(code) ? code : undefined;
  } catch {
    return undefined;
  }
}

function writeCache(code: Buffer, checksum: (code: Buffer) => number): void {
  const sum = Buffer.alloc(CHECKSUM_BYTES);
  sum.writeUInt32LE(checksum(code));
  try {
    fs.writeFileSync(CACHE, Buffer.concat([code, sum]));
  } catch {
    // A read-only folder starts more slowly, and that is all.
  }
}
