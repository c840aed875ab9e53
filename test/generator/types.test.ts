import { expect, test } from "vitest";
import { toolcast } from "../support/cli.js";
import { folderWith } from "../support/folders.js";
import { linkPackage, typeCheck } from "../support/typescript.js";

/** A schema, a value that fits it, and one that its type must refuse. */
const CASES = [
  ['{ type: [object, "null"], allOf: [{ properties: { a: *text } }] }', "null", "{ a: 1 }"],
  ['{ type: object, patternProperties: { "^a": *text } }', "{ b: 1 }", "1"],
  ["{ properties: { a: *text }, required: [b] }", "{ b: 1 }", "{}"],
  [
    "{ properties: { a: *text }, if: { required: [a] }, then: { properties: { b: *text } } }",
    '{ b: "x" }',
    "{ c: 1 }",
  ],
  [
    "{ properties: { a: *text }, dependentSchemas: { a: { properties: { b: *text } } } }",
    '{ b: "x" }',
    "{ c: 1 }",
  ],
  ["{ properties: { a: *text }, unevaluatedProperties: *text }", '{ b: "x" }', "{ a: 1 }"],
  [
    "{ properties: { a: *text }, anyOf: [{ required: [a] }, { properties: { b: *text } }] }",
    '{ b: "x" }',
    "{ c: 1 }",
  ],
  ["{ properties: { a: *text }, anyOf: [{ required: [a] }, { required: [b] }] }", "{ b: 1 }", "{ c: 1 }"],
  [
    "{ properties: { a: *text }, if: { properties: { b: *text } }, then: { required: [a] } }",
    "{ b: 1 }",
    "{ c: 1 }",
  ],
  ["{ type: string, enum: [9007199254740993] }", '"9007199254740993"', '"9007199254740992"'],
  ["{ type: integer, maximum: 9223372036854775807 }", "1", '"1"'],
];

test("a generated type admits what its schema admits", async () => {
  const tools = CASES.map(
    ([schema], at) =>
      `  - { name: t${at}, description: Echoes., command: { argv: [cat], stdin: json }, inputSchema: { properties: { v: ${schema} } } }`,
  );
  const uses = CASES.flatMap(([, good, bad], at) => [
    `export const good${at}: types.T${at}Input = { v: ${good} };`,
    "// @ts-expect-error",
    `export const bad${at}: types.T${at}Input = { v: ${bad} };`,
  ]);
  const cwd = folderWith({
    "toolcast.yaml": ["name: s", "x-text: &text { type: string }", "tools:", ...tools].join("\n"),
    "use.ts": ['import type * as types from "./generated/s/types.js";', ...uses].join("\n"),
    "package.json": '{ "type": "module" }',
  });
  linkPackage(cwd);
  expect(await toolcast(["generate"], { cwd })).toMatchObject({ status: 0 });
  expect(await typeCheck(cwd, ["use.ts"])).toMatchObject({ status: 0, stdout: "" });
});
