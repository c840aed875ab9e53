/** The outcome of a whole run: its last step's, provided that everything the model asks for has run. */
import { isChainStep } from "../control/file-references.js";
import { hasOption, type Problem, recordsNamed } from "../control/records.js";
import { type Listing, lastWords, oneLine, says } from "./listing.js";
import { hasResults, judgeStep, type ObjectiveKind, OTHER_ERROR, type Outcome, type Step } from "./step.js";

export interface Verdict {
  outcome: Outcome;
  steps: Step[];
  warnings: string[];
}

const MAX_QUOTED = 10;
/** What it says of the R matrix goes with the covariance step. */
const OWN_WARNING = /^[0 ]?WARNING:(?! R MATRIX ADJUSTED).*(?:\n ?(?!WARNING:)[A-Z][^a-z\n].*){0,5}/gm;

const requested = (problem: Problem | undefined, name: string): Problem =>
  recordsNamed(problem, name).filter((record) => !hasOption(record, "OMITTED") && !isChainStep(record));

export const plannedSteps = (problem: Problem | undefined): number => requested(problem, "ESTIMATION").length;

/** NM-TRAN's errors, as the listing and FMSG hold them. */
export function translationError(messages: string): string | null {
  const start = messages.search(/^ *(AN ERROR WAS FOUND|\(DATA ERROR\))/m);
  return start < 0
    ? null
    : `NM-TRAN refused the model: ${oneLine(messages.slice(start).split(/^Stop Time/m)[0] ?? "")}`;
}

function failureBeforeStart({ preamble, closed }: Listing): string | null {
  const licence =
    /^.*(LICEN[SC]E HAS EXPIRED|ERROR reading licen[sc]e|licen[sc]e.*(invalid|not found)).*/im.exec(preamble);
  if (licence) return `NONMEM has no valid licence: ${oneLine(licence[0].replaceAll("*", ""))}`;
  const stopped = closed || /does not exist/.test(preamble);
  return (
    translationError(preamble) ??
    (stopped ? `NONMEM did not start. The listing ends with: ${lastWords(preamble)}` : null)
  );
}

/** Warning 2 only says that the data are population data. */
function translationWarnings(preamble: string): string[] {
  const found =
    preamble.match(
      /^ ?\((?:(?:DATA |MU_)WARNING +\d+|WARNING +(?!2\))\d+)\).*(?:\n {0,2}(?!Note:|CREATING )[^\s(].*)*(?:\n\s*\n {2,}(?!WARNINGS)\w.*)?/gm,
    ) ?? [];
  const warnings = [...new Set(found.map((warning) => `NM-TRAN: ${oneLine(warning)}`))];
  const more = warnings.length - MAX_QUOTED;
  return more > 0
    ? [...warnings.slice(0, MAX_QUOTED), `NM-TRAN gave ${more} more warnings; see the listing.`]
    : warnings;
}

/** NONMEM's own, such as that there are more parameters than individuals. Each subproblem repeats them. */
function nonmemWarnings({ preamble, sections }: Listing): string[] {
  const found = [preamble, ...sections.map(({ text }) => text)].flatMap(
    (text) => text.match(OWN_WARNING) ?? [],
  );
  return [...new Set(found.map((warning) => `NONMEM: ${oneLine(warning)}`))].slice(0, MAX_QUOTED);
}

/** Why the run did not get through its problems, or null. */
function missingWork(
  { sections, steps }: Listing,
  problems: Problem[],
): { reason: string; estimation: boolean } | null {
  const last = sections.at(-1);
  if (!last) return { reason: "NONMEM stopped before the first problem.", estimation: true };
  const current = problems[last.problem - 1];
  const description = sections.findLast(
    ({ problem, subproblem }) => problem === last.problem && subproblem === null,
  );
  const subproblems = Number(/NUMBER OF SUBPROBLEMS: *(\d+)/.exec(description?.text ?? "")?.[1]);
  if (last.subproblem !== null && last.subproblem < subproblems) {
    const reason = `NONMEM stopped after ${last.subproblem} of ${subproblems} subproblems.`;
    return { reason, estimation: plannedSteps(current) > 0 };
  }
  const later = problems.slice(last.problem);
  const done = steps.filter(
    ({ problem, subproblem }) => problem === last.problem && subproblem === last.subproblem,
  );
  // With FNLETA=2, a nonparametric step stands in for the evaluation that $ESTIMATION asks for.
  const nonparametric = /\* +NONPARAMETRIC ESTIMATE/.test(last.text);
  const estimation = (done.length < plannedSteps(current) && !nonparametric) || later.some(plannedSteps);
  const simulationFailed =
    done.length === 0 &&
    requested(current, "SIMULATION").length > 0 &&
    !/SIMULATION STEP PERFORMED/.test(last.text);
  const covarianceMissing =
    requested(current, "COVARIANCE").length > 0 &&
    requested(current, "SIMULATION").length === 0 &&
    !/\* +(FINAL PARAMETER|STANDARD ERROR OF) ESTIMATE/.test(last.text);
  const crashed =
    done.length === 0 &&
    (covarianceMissing || /^0?PROGRAM TERMINATED/m.test(last.text) || OTHER_ERROR.test(last.text));
  if (!estimation && !simulationFailed && !crashed && later.length === 0) return null;
  const reason = `NONMEM stopped in problem ${last.problem} before it had done all that the model asks. Its last words: ${lastWords(last.text)}`;
  return { reason, estimation };
}

export function judgeRun(listing: Listing, problems: Problem[]): Verdict {
  const lastIndex = listing.steps.length - 1;
  const steps = listing.steps.map((step, index) =>
    judgeStep(step, listing.closed || index < lastIndex || step.problem !== listing.sections.at(-1)?.problem),
  );
  const last = steps.at(-1);
  const earlier = [...steps.entries()]
    .slice(0, -1)
    .flatMap(([index, step]) => step.warnings.map((warning) => `Step ${index + 1}: ${warning}`));
  const lastSection = listing.sections.at(-1)?.text ?? "";
  const cautions = [
    ...earlier.slice(0, MAX_QUOTED),
    ...(earlier.length > MAX_QUOTED
      ? [`Earlier steps have ${earlier.length - MAX_QUOTED} more warnings.`]
      : []),
    ...(says(listing, "ERROR MESSAGES IN FILE PRDERR")
      ? ["NONMEM wrote error messages to the file PRDERR."]
      : []),
    ...(says(listing, "SIMULATION REDO")
      ? [
          "After errors in PRED, NONMEM drew some individuals again, which cuts off the simulated distribution.",
        ]
      : []),
    ...nonmemWarnings(listing),
    ...translationWarnings(listing.preamble),
  ];
  const verdict = (outcome: Outcome, ...reasons: string[]): Verdict => ({
    outcome,
    steps,
    warnings: [...reasons, ...cautions],
  });

  const failure = listing.version === null ? failureBeforeStart(listing) : null;
  if (failure) return verdict("failed", failure);
  if (last?.outcome === "failed") return verdict("failed", ...last.warnings);
  if (!listing.closed)
    return verdict("incomplete", "The listing stops half way: the run is still going, or it was killed.");
  if (last && !hasResults(last.outcome)) return verdict(last.outcome, ...last.warnings);

  // From 7.3 on NONMEM signs off with #CPUT. The time after it is nmfe's, and follows a killed run too.
  const killed =
    Number.parseFloat(listing.version ?? "") >= 7.3 &&
    /\.\d+\./.test(listing.version ?? "") &&
    !/#CPUT/.test(lastSection);
  if (killed)
    return verdict("incomplete", `NONMEM crashed or was killed. Its last words: ${lastWords(lastSection)}`);
  const missing = missingWork(listing, problems);
  if (missing && (missing.estimation || !last))
    return verdict(last ? "incomplete" : "failed", missing.reason);
  return verdict(
    last?.outcome ?? "completed",
    ...(last?.warnings ?? []),
    ...(missing ? [missing.reason] : []),
  );
}

const OBJECTIVE_CAUTIONS: Partial<Record<ObjectiveKind, string>> = {
  saem: "The SAEM objective is not an OFV and compares with no other run. Add an importance sampling step with EONLY=1 to get one.",
  bayes: "The Bayes objective is an average over samples, not an OFV, and compares with no other run.",
  design: "The objective is a design criterion, not an OFV.",
};

/** Why the objective of a run that has results may not be that of a fitted model. */
export function objectiveCautions(steps: Step[]): string[] {
  const last = steps.at(-1);
  if (!last) return [];
  const caution = OBJECTIVE_CAUTIONS[last.kind];
  if (caution) return [caution];
  // NONMEM VI names no method, and gives a verdict on every search.
  const onlyEvaluates = ({ method, outcome }: Step): boolean =>
    outcome === "completed" && (method?.includes("Evaluation") ?? true);
  return steps.every(onlyEvaluates)
    ? [
        "Nothing was estimated (MAXEVAL=0 or EONLY=1): the OFV is that of the parameter values that the run was given.",
      ]
    : [];
}
