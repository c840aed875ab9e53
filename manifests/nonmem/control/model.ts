import { createHash } from "node:crypto";
import { dirname, isAbsolute, join, sep } from "node:path";
import { ToolError } from "toolcast/runtime";
import { decode, encodingOf, type FoundFile, findFile, locate, readBytes } from "../files.js";
import { type Line, type Problem, parseProblems, splitLines, type Token, tokenize } from "./records.js";

export interface ControlFile {
  file: FoundFile;
  lines: Line[];
  encoding: "utf8" | "latin1";
  sha256: string;
}

/** A control stream with its INCLUDE records read in. */
export interface ExpandedStream {
  problems: Problem[];
  /** `content` is null where the file cannot be read. */
  includes: { token: Token; content: ControlFile | null }[];
}

export interface Model extends ExpandedStream {
  main: ControlFile;
  /** Where the names in the control stream start. */
  directory: string;
}

const MAX_BYTES = 4 << 20;
const MAX_LINES = 500_000;

/** The path of a file that a control stream names, which may have been written on Windows. */
export function pathFrom(directory: string, name: string): string {
  const path = name.replaceAll("\\", "/");
  return isAbsolute(path) ? path : directory + sep + path;
}

export function readControlFile(file: FoundFile): ControlFile {
  if (file.size > MAX_BYTES)
    throw new ToolError(`${file.name} is over 4 MiB: too large for a control stream.`);
  const bytes = readBytes(file, 0, file.size);
  const sha256 = createHash("sha256").update(bytes).digest("hex");
  return { file, lines: splitLines(decode(bytes), file.name), encoding: encodingOf(bytes), sha256 };
}

/** The file name and number of copies of an INCLUDE record. */
export function includeOn(line: Line): { token: Token; copies: number } | null {
  const keyword = /^\s*(?:(\$)INC(?:L|LU|LUD|LUDE)?|INCLUDE)\s+(?![\s=])/i.exec(line.text);
  const [token, copies] = keyword ? tokenize(line).slice(keyword[1] ? 0 : 1) : [];
  return token ? { token, copies: Number(copies?.text) || 1 } : null;
}

export function expandIncludes(folder: string, directory: string, lines: Line[]): ExpandedStream {
  const includes: ExpandedStream["includes"] = [];
  const expanded: Line[] = [];
  for (const line of lines) {
    const include = includeOn(line);
    if (!include) {
      expanded.push(line);
      continue;
    }
    const file = findFile(folder, pathFrom(directory, include.token.text));
    const content = file && readControlFile(file);
    includes.push({ token: include.token, content });
    if (!content) continue;
    if (expanded.length + include.copies * content.lines.length > MAX_LINES) {
      throw new ToolError(
        `With ${content.file.name} included, the control stream has over ${MAX_LINES} lines.`,
      );
    }
    for (let copy = 0; copy < include.copies; copy++) for (const added of content.lines) expanded.push(added);
  }
  return { problems: parseProblems(expanded), includes };
}

/** Reads the control stream at `path`, which is absolute or relative to `root`. */
export function loadModel(root: string, path: string): Model {
  const file = locate(root, path);
  if (typeof file === "string") throw new ToolError(`The control stream ${path} ${file}.`);
  const main = readControlFile(file);
  // As for nmfe, the data of a linked model lie beside the link.
  const directory = dirname(join(root, file.name));
  const stream = expandIncludes(root, directory, main.lines);
  if (stream.problems.length === 0 && stream.includes.every(({ content }) => content)) {
    throw new ToolError(
      `${file.name} has no $PROBLEM record. Name a control stream, saved as UTF-8 or Latin-1.`,
    );
  }
  return { ...stream, main, directory };
}
