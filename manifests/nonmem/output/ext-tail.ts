/** Where a run stands, from a few small reads of its raw output file, whatever that file's size. */
import { type FoundFile, readBytes } from "../files.js";
import { parseRow, parseTitle, ROW, type Row, type Title } from "./ext.js";

export interface ExtTail {
  /** The last table's title, or null where a few more small reads do not find it. */
  findTitle: () => Promise<Title | null>;
  latest: Row | undefined;
  final: Row | undefined;
}

const WINDOW_BYTES = 256 << 10;

const textAt = async (file: FoundFile, start: number, length: number): Promise<string> =>
  (await readBytes(file, start, length)).toString("latin1");

/** The whole lines in the window that ends at `end`, each with its line end. */
async function linesBefore(file: FoundFile, end: number): Promise<{ lines: string[]; end: number }> {
  const start = Math.max(0, end - WINDOW_BYTES);
  const text = await textAt(file, start, end - start);
  const whole = text.slice(0, text.lastIndexOf("\n") + 1);
  return { lines: whole.split(/(?<=\n)/).slice(start > 0 ? 1 : 0), end: start + whole.length };
}

/**
 * A table's rows all have one width, and its title another. So whole rows lie at multiples of
 * that width before the end, back to the title and no further, and bisection finds that place.
 */
async function titleBefore(file: FoundFile, end: number, width: number): Promise<Title | null> {
  let [inside, outside] = [1, Math.floor(end / width) + 1];
  while (outside - inside > 1) {
    const middle = Math.floor((inside + outside) / 2);
    const text = await textAt(file, Math.max(0, end - middle * width - 1), width + 1);
    if (/^\n *-?\d[^\n]*\n$/.test(text)) inside = middle;
    else outside = middle;
  }
  const { lines } = await linesBefore(file, end - inside * width);
  return parseTitle(lines.at(-2) ?? "");
}

export async function readExtTail(file: FoundFile): Promise<ExtTail> {
  const { lines, end } = await linesBefore(file, file.size);
  const titleIndex = lines.findLastIndex((line) => line.startsWith("TABLE NO."));
  // Ten coded rows at most follow the last iteration.
  const rows = lines
    .slice(titleIndex + 1)
    .slice(-20)
    .flatMap((line) => parseRow(line) ?? []);
  const width = lines.at(-1)?.length;
  return {
    findTitle: async () =>
      titleIndex < 0 && width ? titleBefore(file, end, width) : parseTitle(lines[titleIndex] ?? ""),
    latest: rows.findLast(({ iteration }) => iteration > ROW.final),
    final: rows.findLast(({ iteration }) => iteration === ROW.final),
  };
}
