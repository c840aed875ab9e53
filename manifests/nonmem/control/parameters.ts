/** The parameters that `$THETA`, `$OMEGA` and `$SIGMA` declare, with their labels. */
import {
  abbreviates,
  type ControlRecord,
  commentOf,
  hasOption,
  type Line,
  type Problem,
  recordsNamed,
} from "./records.js";
import { type InitialValue, MAX_REPEATS, readValues } from "./values.js";

export interface Declared {
  name: string;
  label: string | null;
  fixed: boolean;
  /** An element of a SAME block, which is not estimated by itself. */
  repeated: boolean;
}

type Element = Omit<Declared, "name"> & { row: number; column: number };

/** The positions of a lower triangle, row by row, counted from 1. */
export function triangle(size: number): { row: number; column: number }[] {
  const upTo = (length: number): number[] => Array.from({ length }, (_, index) => index + 1);
  return upTo(size).flatMap((row) => upTo(row).map((column) => ({ row, column })));
}

/** A comment labels a value only where no other of `values` stands on its line. */
function ownComments(values: InitialValue[]): Map<InitialValue, string | null> {
  const counts = new Map<Line, number>();
  for (const line of values.flatMap((value) => value.lines)) counts.set(line, (counts.get(line) ?? 0) + 1);
  return new Map(
    values.map((value) => {
      const line = value.lines.at(-1);
      return [value, line && counts.get(line) === 1 ? commentOf(line) : null];
    }),
  );
}

function separateValues(record: ControlRecord): Omit<Declared, "name">[] {
  const { values, options } = readValues(record);
  const comments = ownComments(values);
  return values.map((value, index) => ({
    label: value.name ?? options.get("NAMES")?.[index] ?? comments.get(value) ?? null,
    fixed: value.fixed,
    repeated: false,
  }));
}

function blockElements(record: ControlRecord, size: number): Element[] {
  const { values, options } = readValues(record);
  const positions = triangle(size);
  const comments = ownComments(values);
  const fixed = options.has("FIXED");
  return positions.map(({ row, column }, index) => {
    const value = values[index];
    const diagonal = row === column;
    const name = diagonal
      ? (values[index - row + 1]?.name ?? value?.name ?? options.get("NAMES")?.[row - 1])
      : null;
    const comment = value && (comments.get(value) ?? (diagonal ? rowComment(values, index, row) : null));
    // A zero inside a block makes it a band matrix, and stays zero.
    const zero = !diagonal && value?.initial === 0;
    return { row, column, label: name ?? comment ?? null, fixed: fixed || zero, repeated: false };
  });
}

/** By convention, the comment after a whole row of a block names the row's variance. */
function rowComment(values: InitialValue[], diagonal: number, row: number): string | null {
  const line = values[diagonal]?.lines.at(-1);
  if (!line || [diagonal - row, diagonal + 1].some((index) => values[index]?.lines.includes(line)))
    return null;
  const comment = commentOf(line);
  return comment && !/(?<![a-z])(cov|cor|off.?diag)/i.test(comment) ? comment : null;
}

function matrix(problem: Problem, kind: "OMEGA" | "SIGMA"): Declared[] {
  const blocks: Element[][] = [];
  for (const record of recordsNamed(problem, kind)) {
    const { options } = readValues(record);
    const same = options.get("SAME");
    if (same) {
      const previous = blocks.at(-1) ?? [];
      const copies = Math.min(Number(same[0] ?? 1), MAX_REPEATS / previous.length);
      const line = record.tokens.find((token) => abbreviates(token.text, "SAME"))?.line;
      const label = line && previous.length === 1 && copies === 1 ? commentOf(line) : null;
      for (let copy = 0; copy < copies; copy++) {
        blocks.push(previous.map((element) => ({ ...element, label, repeated: true })));
      }
    } else if (options.has("BLOCK")) {
      blocks.push(blockElements(record, Math.min(Number(options.get("BLOCK")?.[0]) || 0, 500)));
    } else {
      blocks.push(...separateValues(record).map((value) => [{ ...value, row: 1, column: 1 }]));
    }
  }
  let size = 0;
  return blocks.flatMap((block) => {
    const offset = size;
    size += block.at(-1)?.row ?? 0;
    return block.map(({ row, column, ...rest }) => ({
      ...rest,
      name: `${kind}(${offset + row},${offset + column})`,
    }));
  });
}

/** Priors given in these records come after the model's own parameters, so they shift no name. */
export function declaredParameters(problem: Problem): Declared[] {
  const thetas = recordsNamed(problem, "THETA")
    .flatMap(separateValues)
    .map((value, index) => ({ ...value, name: `THETA${index + 1}` }));
  return [...thetas, ...matrix(problem, "OMEGA"), ...matrix(problem, "SIGMA")];
}

/** Whether initial values, and so maybe their labels, are not variances and covariances. */
export function declaresOtherScale(problem: Problem): boolean {
  return ["OMEGA", "SIGMA"]
    .flatMap((kind) => recordsNamed(problem, kind))
    .some(
      (record) =>
        ["STANDARD", "CORRELATION", "CHOLESKY"].some((option) => hasOption(record, option)) ||
        record.tokens.some(({ text }) => text.toUpperCase() === "SD"),
    );
}
