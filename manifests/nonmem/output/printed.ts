/** The numbers that a listing prints for one step. Estimates have three significant digits there. */
import { triangle } from "../control/parameters.js";
import { parseNumber } from "../numbers.js";

export type ValuesByName = Map<string, number | null>;

export interface PrintedShrinkage {
  name: string;
  /** The subpopulation of a mixture model. */
  subpopulation: number | null;
  sd_percent: number | null;
  variance_percent: number | null;
}

/** Values may touch each other. Dots or stars stand where there is no number. `$FORMAT` can leave out the exponent. */
const VALUE =
  /-?\d?\.\d+(?:E[+-]\d{2,3}|[+-]\d{3})|(?<=\s)-?\d+\.\d*(?=\s)|\.{9}|NaN|[+-]?Inf(?:inity)?|\*{9,11}/g;

const valuesIn = (text: string): (number | null)[] => (text.match(VALUE) ?? []).map(parseNumber);

/** The text under a boxed title, up to the next box. */
function underTitle(text: string, title: string): string | null {
  const box = new RegExp(`^ ?\\*{20} +${title}.*\\n(?: ?\\*{20}.*\\n)*`, "m").exec(text);
  return (
    box && (text.slice(box.index + box[0].length).split(/^ ?(?:\*{20}|#|Elapsed)|^[01][A-Z]/m, 1)[0] ?? "")
  );
}

export function printedValues(text: string, title: string): ValuesByName | null {
  const block = underTitle(text, title);
  if (block === null) return null;
  const byName: ValuesByName = new Map();
  for (const part of block.split(/^(?= ?(?:THETA|OMEGA|SIGMA) - )/m)) {
    const heading = /^ ?(THETA|OMEGA|SIGMA) - (?:VECTOR|COV).*/.exec(part);
    if (!heading) continue;
    const values = valuesIn(part.slice(heading[0].length));
    const rows = part.match(/^\+/gm)?.length ?? 0;
    const names =
      heading[1] === "THETA"
        ? values.map((_, index) => `THETA${index + 1}`)
        : triangle(rows).map(({ row, column }) => `${heading[1]}(${row},${column})`);
    const headings = part.match(/\bTH ?\d+\b/g)?.length ?? 0;
    if (names.length !== values.length || headings > values.length) continue;
    for (const [index, name] of names.entries()) byName.set(name, values[index] ?? null);
  }
  return byName;
}

export function printedConditionNumber(text: string): number | null {
  const eigenvalues = valuesIn(underTitle(text, "EIGENVALUES OF COR MATRIX") ?? "");
  const [smallest, largest] = [eigenvalues[0], eigenvalues.at(-1)];
  return smallest && largest ? Number((largest / smallest).toPrecision(3)) : null;
}

export function printedShrinkage(text: string): PrintedShrinkage[] {
  return text.split(/^(?= ?SUBMODEL +\d)/m).flatMap((part) => {
    const submodel = /^ ?SUBMODEL +(\d+)/.exec(part)?.[1];
    const row = (label: string): (number | null)[] =>
      valuesIn(new RegExp(`^ ?${label}\\(%\\):?(.*\\n(?: {8,}\\S.*\\n)*)`, "im").exec(part)?.[1] ?? "");
    return ["ETA", "EPS"].flatMap((kind) => {
      const variances = row(`${kind}SHRINKVR`);
      return row(`${kind}SHRINK(?:SD)?`).map((sd, index) => ({
        name: `${kind}${index + 1}`,
        subpopulation: submodel ? Number(submodel) : null,
        sd_percent: sd,
        variance_percent: variances[index] ?? null,
      }));
    });
  });
}
