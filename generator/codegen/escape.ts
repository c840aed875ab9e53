import stringify from "json-stringify-pretty-compact";

// One function for each place where a manifest's text lands in a generated file.

/** A JSON value as a TypeScript expression. */
export function literal(value: unknown): string {
  return escapeInvisible(
    typeof value === "object" ? stringify(value, { maxLength: 110 }) : JSON.stringify(value),
  );
}

/** Characters that end a line or reorder text for some readers of code, but not for others. */
export function escapeInvisible(code: string): string {
  return code.replace(/[\u0085\u2028\u2029\u202a-\u202e\u2066-\u2069\ufeff]/g, unicodeEscape);
}

export function unicodeEscape(character: string): string {
  return `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
}

/** Text for the inside of a block comment. */
export function comment(text: string): string {
  return escapeInvisible(text.toWellFormed())
    .replace(/\r\n?/g, "\n")
    .replace(/[^\P{Cc}\n]/gu, " ")
    .replaceAll("*/", "*\\/")
    .replace(/@(?=ts-)/g, "\\@")
    .trim();
}

export function docComment(text: string, indent = ""): string {
  const lines = comment(text).split("\n");
  if (lines.length === 1) return `${indent}/** ${lines[0]} */`;
  return ["/**", ...lines.map((line) => ` * ${line}`.trimEnd()), " */"]
    .map((line) => indent + line)
    .join("\n");
}

/** Text for one line or table cell of Markdown. Code spans are kept; all else stays text. */
export function markdown(text: string): string {
  return oneLine(text)
    .replace(/`[^`|<]+`(?!`)|[\\`*[\]<|~]|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])/g, (found) =>
      found.length > 1 ? found : `\\${found}`,
    )
    .replace(/^[#>=+-]|(?<=^\d+)[.)](?= )/, "\\$&");
}

export function paragraphs(text: string): string {
  return text
    .split(/\n\s*\n/)
    .map(markdown)
    .filter(Boolean)
    .join("\n\n");
}

export function code(text: string): string {
  const line = oneLine(text);
  return /[`|]|^$/.test(line) ? markdown(line.replaceAll("`", "'")) : `\`${line}\``;
}

function oneLine(text: string): string {
  return text
    .toWellFormed()
    .replace(/[\s\p{Cc}]+/gu, " ")
    .trim();
}

/** Text or an attribute's value in XML, which has no way to hold most control characters. */
export function xml(text: string): string {
  return text
    .toWellFormed()
    .replace(/[^\P{Cc}\n\t]|[\ufffe\uffff]/gu, "\ufffd")
    .replace(/[<>&"]/g, (character) => `&#${character.charCodeAt(0)};`);
}
