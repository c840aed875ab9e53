import { join, relative } from "node:path";
import pLimit from "p-limit";
import { type HandlerContext, type Job, ToolError } from "toolcast/runtime";
import type { ListRunsHandlerInput, ListRunsHandlerOutput } from "../../generated/nonmem/types.js";
import { titleOf } from "./control/records.js";
import { findFile, leavesFolder, locate } from "./files.js";
import { type FoundRun, findRun, listingPaths, projectOf, runOfJob, runOfListing } from "./find-run.js";
import { isListing, LISTING_NAME } from "./output/listing.js";
import { openRun } from "./run.js";
import { statusOf } from "./status.js";
import { stagedOf, submittedRun, submittedRuns } from "./submitted.js";

type Context = HandlerContext<"project">;
type RunSummary = ListRunsHandlerOutput["runs"][number];

const READ_AT_ONCE = 8;
const collator = new Intl.Collator("en", { numeric: true });

/** run2 comes before run10. Ties such as run02 and run2 need an order too, or a page could skip one. */
const byPath = (a: string, b: string): number => collator.compare(a, b) || Number(a > b) - Number(a < b);

async function summarize({ run_id, location, job }: FoundRun): Promise<RunSummary> {
  const run = await openRun(location);
  const { state, outcome, ofv, objective_kind, method, warnings, as_of } = await statusOf(run);
  return {
    run_id,
    control_stream: job ? stagedOf(job).model : null,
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

/** One run that cannot be read does not hide the others. */
async function unlessUnreadable<T>({ warn }: Context, id: string, reading: Promise<T>): Promise<T | null> {
  return reading.catch((error: unknown) => {
    if (!(error instanceof ToolError)) throw error;
    warn(`${id} is left out: ${error.message}`);
    return null;
  });
}

/** A cursor is the id of the last run on the page before. */
async function* runsAfter(
  context: Context,
  project: string,
  folder: string,
  cursor: string | undefined,
): AsyncGenerator<FoundRun> {
  const isFromFolder = (job: Job): boolean =>
    !leavesFolder(relative(folder, join(project, stagedOf(job).model)));
  const lastPath = cursor !== undefined && LISTING_NAME.test(cursor) ? cursor : undefined;
  if (lastPath === undefined) {
    if (cursor && !(await submittedRun(context.jobs, cursor)))
      throw new ToolError(
        "The cursor is not that of a page. Pass next_cursor as it was given, or leave it out.",
      );
    // A list of jobs leaves out their logs, which give a failed run some of its warnings.
    for await (const job of submittedRuns(context.jobs, cursor || undefined))
      if (isFromFolder(job)) yield job.state === "failed" ? findRun(context, job.id) : runOfJob(context, job);
  }
  const paths = await listingPaths(project, folder);
  for (const path of paths.filter((path) => !lastPath || byPath(path, lastPath) > 0).sort(byPath)) {
    const file = await findFile(project, path);
    if (!file || !(await unlessUnreadable(context, path, isListing(file)))) continue;
    const run = await runOfListing(context, file);
    if (!(run.job && isFromFolder(run.job))) yield { ...run, run_id: path };
  }
}

/** A page of runs. The files of other pages are not opened. */
export async function listRuns(
  { folder, limit, cursor }: ListRunsHandlerInput,
  context: Context,
): Promise<ListRunsHandlerOutput> {
  const project = await projectOf(context);
  const place = await locate(project, folder ?? ".");
  if (place !== "is not a regular file")
    throw new ToolError(`The folder ${folder} ${typeof place === "string" ? place : "is a file"}.`);
  const found: FoundRun[] = [];
  // One run more than the page holds shows that there is another page.
  for await (const run of runsAfter(context, project, folder ?? project, cursor))
    if (found.push(run) > limit) break;
  const page = found.slice(0, limit);
  const summaries = await pLimit(READ_AT_ONCE).map(page, (run) => {
    context.signal.throwIfAborted();
    return unlessUnreadable(context, run.run_id, summarize(run));
  });
  return {
    runs: summaries.filter((summary) => summary !== null),
    next_cursor: found.length > limit ? (page.at(-1)?.run_id ?? null) : null,
  };
}
