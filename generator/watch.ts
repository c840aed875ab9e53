import { existsSync, type FSWatcher, watch } from "node:fs";
import { dirname, join } from "node:path";
import { messageOf } from "../runtime/errors.js";
import { ManifestError } from "./diagnostic.js";

/** An editor's save is several events. */
const SETTLE_MS = 100;
/** A new file of these kinds may be one that an `include` pattern matches, or one that was missing. */
const MAY_BECOME_SOURCE = /\.(ya?ml|[mc]?ts|R)$/i;

/** Takes the files that a run has read, as soon as they are known, so that a run that fails is watched too. */
export type NoteSources = (files: string[]) => void;

/** Runs `work` again whenever one of its sources changes. A failure is shown, and the watch goes on. It gives the function that runs it now. */
export function watchSources(initial: string[], work: (note: NoteSources) => Promise<void>): () => void {
  const files = new Set<string>();
  const watchers = new Map<string, FSWatcher>();
  let timer: NodeJS.Timeout | undefined;
  let running = Promise.resolve();

  const rerun = (): void => {
    running = running
      .then(() => work(note))
      .catch((error) =>
        console.error(error instanceof ManifestError ? error.message : `error: ${messageOf(error)}`),
      );
  };
  // Folders are watched, since editors replace a file in place of changing it.
  const note: NoteSources = (sources) => {
    for (const file of sources) files.add(file);
    for (const folder of new Set(sources.map(dirname))) {
      if (watchers.has(folder) || !existsSync(folder) || folder.includes("node_modules")) continue;
      const watcher = watch(folder, (_event, name) => {
        if (name && !files.has(join(folder, name)) && !MAY_BECOME_SOURCE.test(name)) return;
        clearTimeout(timer);
        timer = setTimeout(rerun, SETTLE_MS);
      });
      watchers.set(
        folder,
        watcher.on("error", () => watchers.delete(folder)),
      );
    }
  };
  note(initial);
  return rerun;
}
