/** The grammar that `$THETA`, `$OMEGA` and `$SIGMA` share. */
import { parseNumber } from "../numbers.js";
import { abbreviates, type ControlRecord, type Line, type Token } from "./records.js";

export interface InitialValue {
  initial: number | null;
  fixed: boolean;
  /** From `name=value`. */
  name: string | null;
  lines: Line[];
}

export interface Values {
  values: InitialValue[];
  /** By full name, with what follows each in parentheses. */
  options: Map<string, string[]>;
}

/** Far above any real model; it bounds what a mistyped count can allocate. */
export const MAX_REPEATS = 10_000;

const WITH_ARGUMENTS = ["BLOCK", "DIAGONAL", "SAME", "VALUES", "NAMES", "SCALE"];
const isFixed = (token: Token): boolean => abbreviates(token.text, "FIXED");

/** `1FIX` is two words. */
function splitFixed(token: Token): Token[] {
  const words = /^([-+.\d][-+.\dED]*)(FIX(?:ED?)?)$/i.exec(token.text);
  return words ? words.slice(1).map((text) => ({ ...token, text })) : [token];
}

/** Parentheses hold the bounds of one theta, but any number of omegas or sigmas. */
function valuesIn(group: Token[], recordName: string): InitialValue[] {
  const numbers = group.filter((token) => parseNumber(token.text) !== null);
  const fixed = group.some(isFixed);
  if (recordName !== "THETA") {
    return numbers.map(({ text, line }) => ({
      initial: parseNumber(text),
      fixed,
      name: null,
      lines: [line],
    }));
  }
  const pinned = numbers.length === 3 && new Set(numbers.map(({ text }) => parseNumber(text))).size === 1;
  const lines = [...new Set(group.map((token) => token.line))];
  return [{ initial: null, fixed: fixed || pinned, name: null, lines }];
}

export function readValues(record: ControlRecord): Values {
  const values: InitialValue[] = [];
  const options: Values["options"] = new Map();
  const tokens = record.tokens.flatMap(splitFixed);
  const pending = tokens.toReversed();
  const takeGroup = (): Token[] =>
    pending.splice(pending.findLastIndex(({ text }) => text === ")")).reverse();
  let latest: InitialValue[] = [];
  let name: string | null = null;

  for (let token = pending.pop(); token; token = pending.pop()) {
    const { text } = token;
    const next = pending.at(-1)?.text;
    const option = WITH_ARGUMENTS.find((known) => abbreviates(text, known));
    if (text === "(" || parseNumber(text) !== null) {
      latest = valuesIn(text === "(" ? takeGroup() : [token], record.name);
      if (latest[0]) latest[0].name = name;
      name = null;
      for (const value of latest) values.push(value);
    } else if (
      record.name === "THETA" &&
      ["NUMBERPOINTS", "NUMPOINTS", "NUMBERPTS", "NUMPTS"].some((known) => abbreviates(text, known))
    ) {
      pending.splice(next === "=" ? -2 : -1);
    } else if (next === "=") {
      name = text;
    } else if (/^x\d*$/i.test(text)) {
      const count = Math.min(Number(text.slice(1) || pending.pop()?.text) * latest.length, MAX_REPEATS);
      const group = latest;
      latest = [...group];
      while (latest.length < count) latest.push(...group.map((value) => ({ ...value, name: null })));
      values.push(...latest.slice(group.length));
    } else if (option) {
      options.set(
        option,
        next === "("
          ? takeGroup()
              .slice(1, -1)
              .map((argument) => argument.text)
          : [],
      );
    } else if (isFixed(token)) {
      for (const value of latest) value.fixed = true;
    }
  }
  if (tokens.some(isFixed)) options.set("FIXED", []);
  return { values, options };
}
