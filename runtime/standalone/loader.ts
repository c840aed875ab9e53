import fs from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { Script } from "node:vm";
import zlib from "node:zlib";

// The start of a built server. It is bundled as CommonJS, which Node loads sooner than an ES module.

const BUNDLE = join(__dirname, "runtime.cjs");
const CACHE = join(__dirname, "runtime.cache");
const CHECKSUM_BYTES = 4;

export const runtime = loadRuntime();

/** Loads the bundled runtime through V8's code cache. A cache that is missing, stale or damaged only costs time. */
function loadRuntime(): object {
  const source = fs.readFileSync(BUNDLE);
  // V8 checks neither the source's content nor the cache's own bytes, and crashes on damage.
  const { crc32 }: Partial<typeof zlib> = zlib;
  const sourceSum = crc32?.(source);
  const checksum = crc32 && ((code: Buffer): number => crc32(code, sourceSum));
  const cachedData = checksum && readCache(checksum);
  // The bundle is one function expression.
  const script = new Script(source.toString(), { filename: BUNDLE, cachedData });
  if (checksum && (!cachedData || script.cachedDataRejected))
    process.once("exit", () => writeCache(script.createCachedData(), checksum));
  const module = { exports: {} };
  script.runInThisContext()(module, module.exports, createRequire(BUNDLE), pathToFileURL(BUNDLE).href);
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
