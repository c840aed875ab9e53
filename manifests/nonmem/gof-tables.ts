import { readdirSync } from "node:fs";
import { ToolError } from "toolcast/runtime";
import { describeData, printedLabel } from "./control/data.js";
import { abbreviates, optionValues, recordsNamed, type Token } from "./control/records.js";
import type { FoundFile } from "./files.js";
import { isListing, LISTING_NAME } from "./output/listing.js";
import { hasResults } from "./output/step.js";
import {
  mainProblem,
  modifiedAfter,
  openRun,
  printedCount,
  type Run,
  type RunLocation,
  siblingOf,
} from "./run.js";

export interface GofTables {
  files: FoundFile[];
  /** The further arguments of `plot_gof` in gof.R. */
  layout: {
    dv: string;
    time: string;
    amt: string;
    /** The number of data records, which is the length of a whole table. */
    records?: number;
    /** How many of them NONMEM counted as observations. */
    observations?: number;
  };
  warnings: string[];
  as_of?: string;
}

const ONE_ROW_EACH = ["FIRSTONLY", "FIRSTRECORDONLY", "FIRSTRECONLY", "LASTONLY", "FIRSTLASTONLY"];
/** Tools such as PsN copy the tables back a little after the listing. */
const COPY_DELAY_MS = 10 * 60 * 1000;

function tableNames(run: Run): string[] {
  const isShort = ({ text }: Token): boolean =>
    text.length > 4 && ONE_ROW_EACH.some((option) => abbreviates(text, option));
  return recordsNamed(run.problems[mainProblem(run)], "TABLE")
    .filter(({ tokens }) => !tokens.some(isShort))
    .flatMap((record) => optionValues(record, "FILE").map(({ text }) => text));
}

/** A model that was copied without renaming its tables overwrites those of its parent. */
async function laterWriterOf(run: Run, name: string): Promise<string | undefined> {
  for (const sibling of readdirSync(run.directory).filter((entry) => LISTING_NAME.test(entry))) {
    const file = siblingOf(run, sibling);
    if (!file || !modifiedAfter(run, file) || !isListing(file)) continue;
    const other = await openRun({ folder: run.location.folder, listing: file.path });
    if (tableNames(other).includes(name)) return file.name;
  }
  return undefined;
}

/** The table files, with a row for each record, of the problem that a run's results are about. */
export async function findGofTables(location: RunLocation): Promise<GofTables> {
  const run = await openRun(location);
  if (!hasResults(run.outcome))
    throw new ToolError(`The run has no results to plot. ${run.warnings.join("\n")}`);
  const index = mainProblem(run);
  const names = tableNames(run);

  const files: FoundFile[] = [];
  const warnings = [...run.warnings];
  for (const name of new Set(names)) {
    const file = siblingOf(run, name);
    const writer = file && modifiedAfter(run, file) && (await laterWriterOf(run, name));
    if (writer)
      throw new ToolError(
        `The later run ${writer} has overwritten the table ${name}. Run this model again to plot it.`,
      );
    if (file) files.push(file);
    else warnings.push(`The table ${name} is not in the run's folder.`);
    if (file && file.modified.getTime() > (run.written?.getTime() ?? 0) + COPY_DELAY_MS) {
      warnings.push(`The table ${name} is newer than the listing. Another run may have overwritten it.`);
    }
  }
  if (files.length === 0) {
    throw new ToolError(
      names.length > 0
        ? `The run's tables are not in its folder: ${names.join(", ")}.`
        : "The run wrote no table. Add $TABLE ID TIME MDV IPRED CWRES NOPRINT ONEHEADER FILE=sdtab, and run it again.",
    );
  }
  const data = describeData(run.problems, index);
  const records = printedCount(run, "NO. OF DATA RECS IN DATA SET");
  const observations = printedCount(run, "TOT. NO. OF OBS RECS");
  return {
    files,
    layout: {
      dv: printedLabel(data, "DV"),
      time: printedLabel(data, "TIME"),
      amt: printedLabel(data, "AMT"),
      ...(records && { records }),
      ...(observations && { observations }),
    },
    warnings,
    ...(run.written && { as_of: run.written.toISOString() }),
  };
}
