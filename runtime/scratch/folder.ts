import { mkdtempSync, realpathSync } from "node:fs";
import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** A new empty folder that only this user can open. */
export function makeScratch(): string {
  return realpathSync(mkdtempSync(join(tmpdir(), "toolcast-")));
}

export function removeScratch(folder: string): Promise<void> {
  return rm(folder, { recursive: true, force: true });
}
