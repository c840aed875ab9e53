/**
 * The only way in which these modules open a file. They run outside the sandbox and follow names that
 * users and runs wrote, so a file must be regular and lie inside a given folder once links are resolved.
 */
import { isUtf8 } from "node:buffer";
import { createHash } from "node:crypto";
import { constants, readSync } from "node:fs";
import { type FileHandle, open, realpath, stat } from "node:fs/promises";
import { isAbsolute, relative, resolve, sep } from "node:path";
import { ToolError } from "toolcast/runtime";

export interface FoundFile {
  /** Absolute, with links resolved. */
  path: string;
  /** Relative to the folder that holds it. */
  name: string;
  size: number;
  modified: Date;
  inode: number;
}

export type Refusal = "does not exist" | "lies outside the allowed folder" | "is not a regular file";

const MAX_LINE_BYTES = 1 << 20;

export const leavesFolder = (path: string): boolean => isAbsolute(path) || path.split(sep)[0] === "..";

/** `path` is absolute or relative to `folder`. */
export async function locate(folder: string, path: string): Promise<FoundFile | Refusal> {
  const realFolder = await realpath(folder);
  // Not `resolve`, which would undo `link/..` without following the link.
  const real = await realpath(isAbsolute(path) ? path : folder + sep + path).catch(() => null);
  if (real === null) {
    const inside = [folder, realFolder].some((base) => !leavesFolder(relative(base, resolve(base, path))));
    return inside ? "does not exist" : "lies outside the allowed folder";
  }
  const name = relative(realFolder, real);
  if (leavesFolder(name)) return "lies outside the allowed folder";
  const stats = await stat(real);
  if (!stats.isFile()) return "is not a regular file";
  return { path: real, name, size: stats.size, modified: stats.mtime, inode: stats.ino };
}

export async function findFile(folder: string, path: string): Promise<FoundFile | null> {
  const file = await locate(folder, path);
  return typeof file === "string" ? null : file;
}

async function openFound(file: FoundFile): Promise<FileHandle> {
  const flags = constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK;
  const handle = await open(file.path, flags).catch((error: NodeJS.ErrnoException) => {
    throw new ToolError(`${file.name} cannot be opened (${error.code}). Check its permissions.`);
  });
  const stats = await handle.stat();
  if (stats.isFile() && stats.ino === file.inode) return handle;
  await handle.close();
  throw new ToolError(`${file.name} was replaced while it was being read. Try again.`);
}

export type ReadAt = (start: number, length: number) => Buffer;

/** Opens the file once for many small reads, each of which is quicker than a trip to another thread. */
export async function withReads<T>(file: FoundFile, work: (read: ReadAt) => T): Promise<T> {
  const handle = await openFound(file);
  try {
    return work((start, length) => {
      const buffer = Buffer.alloc(Math.max(0, Math.min(length, file.size - start)));
      return buffer.subarray(0, readSync(handle.fd, buffer, 0, buffer.length, start));
    });
  } finally {
    await handle.close();
  }
}

export const readBytes = (file: FoundFile, start: number, length: number): Promise<Buffer> =>
  withReads(file, (read) => read(start, length));

export async function* byteChunks(file: FoundFile): AsyncGenerator<Buffer> {
  yield* (await openFound(file)).createReadStream();
}

/** Latin-1 text in pieces of whole lines. A last line without its end may be half written, and is left out. */
export async function* lineChunks(file: FoundFile): AsyncGenerator<string> {
  let rest = "";
  for await (const chunk of byteChunks(file)) {
    const text = rest + chunk.toString("latin1");
    const end = text.lastIndexOf("\n") + 1;
    yield text.slice(0, end);
    rest = text.slice(end, end + MAX_LINE_BYTES);
  }
}

export async function sha256(file: FoundFile): Promise<string> {
  const hash = createHash("sha256");
  for await (const chunk of byteChunks(file)) hash.update(chunk);
  return hash.digest("hex");
}

export const encodingOf = (bytes: Buffer): "utf8" | "latin1" => (isUtf8(bytes) ? "utf8" : "latin1");

export const decode = (bytes: Buffer): string => bytes.toString(encodingOf(bytes)).replace(/^\uFEFF/, "");
