import { isObject, type JsonObject, mapValues } from "../json.js";
import { mapValue } from "../schema/map-value.js";
import type { ToolSpec } from "../spec.js";
import { variablesIn } from "./environment.js";

const HIDDEN = "[hidden]";

/** Hiding a shorter text, such as a thread count, would garble the log's numbers. */
const SHORTEST_SECRET = 6;

/** The input with each `writeOnly` value hidden. `onSecret` is told of each. */
export function hideInput(tool: ToolSpec, input: JsonObject, onSecret?: (text: string) => void): JsonObject {
  const hide = (value: unknown): unknown => {
    if (Array.isArray(value)) return value.map(hide);
    if (isObject(value)) return mapValues(value, hide);
    onSecret?.(String(value));
    return HIDDEN;
  };
  const shown = mapValue(input, tool.inputSchema, (value, schemas) =>
    schemas.some((schema) => schema.writeOnly === true) ? hide(value) : value,
  );
  return isObject(shown) ? shown : {};
}

/** Hides `writeOnly` inputs and the variables of the tool's `env` in a text that the tool printed. */
export function secretHider(tool: ToolSpec, input: JsonObject): (text: string) => string {
  const found = variablesIn(tool.env).flatMap((name) => process.env[name] ?? []);
  hideInput(tool, input, (text) => found.push(text));
  const secrets = found
    .flatMap((secret) => secret.split(/[\r\n]/))
    .filter((secret) => secret.length >= SHORTEST_SECRET)
    .sort((a, b) => b.length - a.length);
  return (text) => secrets.reduce((shown, secret) => shown.replaceAll(secret, HIDDEN), text);
}
