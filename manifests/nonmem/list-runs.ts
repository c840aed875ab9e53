import { relative, resolve } from "node:path";
import { glob } from "tinyglobby";
import { ToolError } from "toolcast/runtime";
import { titleOf } from "./control/records.js";
import { findFile, locate } from "./files.js";
import { isListing, LISTING_NAME } from "./output/listing.js";
import { openRun } from "./run.js";
import { type RunStatus, statusOf } from "./status.js";

export interface RunSummary
  extends Pick<RunStatus, "state" | "outcome" | "ofv" | "objective_kind" | "method"> {
  /** The listing's path under the root. */
  run_id: string;
  /** The `$PROBLEM` title. */
  description: string | null;
  /** How many warnings the run's status has. */
  warning_count: number;
  as_of: string | null;
}

export interface RunPage {
  runs: RunSummary[];
  /** Pass it as `cursor` for the next page. Null on the last. */
  next_cursor: string | null;
  warnings: string[];
}

export interface PageRequest {
  /** Where to look, at any depth. Default: the whole root. */
  folder?: string;
  limit?: number;
  cursor?: string;
}

const collator = new Intl.Collator("en", { numeric: true });

/** run2 comes before run10. Ties such as run02 and run2 need an order too, or a page could skip one. */
const byPath = (a: string, b: string): number => collator.compare(a, b) || Number(a > b) - Number(a < b);

async function summarize(root: string, listing: string): Promise<RunSummary> {
  const run = await openRun({ folder: root, listing });
  const { state, outcome, ofv, objective_kind, method, warnings, as_of } = await statusOf(run);
  return {
    run_id: listing,
    description: titleOf(run.problems[0]),
    state,
    outcome,
    ofv: state === "succeeded" ? ofv : null,
    objective_kind: state === "succeeded" ? objective_kind : null,
    method,
    warning_count: warnings.length,
    as_of: as_of ?? null,
  };
}

/** A page of the runs under `root`, in the order of their paths. Files on other pages are not opened. */
export async function listRuns(
  root: string,
  { folder = ".", limit = 50, cursor }: PageRequest = {},
): Promise<RunPage> {
  const place = await locate(root, folder);
  if (place !== "is not a regular file") {
    throw new ToolError(`The folder ${folder} ${typeof place === "string" ? place : "is a file"}.`);
  }
  const cwd = resolve(root, folder);
  const paths = (await glob("**/*.*", { cwd, followSymbolicLinks: false, ignore: "**/node_modules/**" }))
    .filter((path) => LISTING_NAME.test(path))
    .map((path) => relative(root, resolve(cwd, path)))
    .filter((path) => cursor === undefined || byPath(path, cursor) > 0)
    .sort(byPath);

  const runs: RunSummary[] = [];
  const warnings: string[] = [];
  for (const path of paths) {
    try {
      const file = await findFile(root, path);
      if (!file || !(await isListing(file))) continue;
      if (runs.length >= limit) return { runs, next_cursor: runs.at(-1)?.run_id ?? null, warnings };
      runs.push(await summarize(root, path));
    } catch (error) {
      if (!(error instanceof ToolError)) throw error;
      warnings.push(`${path} is left out: ${error.message}`);
    }
  }
  return { runs, next_cursor: null, warnings };
}
