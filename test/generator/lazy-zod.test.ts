import { join } from "node:path";
import { build } from "esbuild";
import fc from "fast-check";
import { expect, test } from "vitest";
import { checkout, folderWith } from "../support/folders.js";

async function schemasOfSdk(alias) {
  const outfile = join(folderWith(), "sdk.cjs");
  const stdin = {
    contents: 'export { specTypeSchemas } from "@modelcontextprotocol/server";',
    resolveDir: checkout,
  };
  await build({ stdin, outfile, alias, bundle: true, platform: "node", format: "cjs" });
  return (await import(outfile)).specTypeSchemas;
}

test("each schema of the SDK judges values as it does with zod itself", async () => {
  const eager = await schemasOfSdk({});
  const lazy = await schemasOfSdk({ "zod/v4": join(checkout, "generator/build/lazy-zod.ts") });
  const keys = [
    "jsonrpc",
    "id",
    "method",
    "params",
    "name",
    "arguments",
    "content",
    "type",
    "text",
    "uri",
    "_meta",
  ];
  const words = fc.constantFrom("2.0", "text", "tools/call", "ping", "file:///a", 1, 1.5, true, null);
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      words,
      fc.array(tie("value"), { maxLength: 2 }),
      fc.dictionary(fc.constantFrom(...keys), tie("value")),
    ),
  }));
  const values = [
    { jsonrpc: "2.0", id: 1, method: "tools/call", params: { name: "a", arguments: { b: [1] } } },
    { content: [{ type: "text", text: "a" }], structuredContent: { a: 1 } },
    ...fc.sample(value, { seed: 9, numRuns: 150 }),
  ];
  const verdicts = (schemas) =>
    Object.keys(eager).map((name) =>
      JSON.stringify([name, values.map((item) => schemas[name]["~standard"].validate(item))]),
    );
  expect(Object.keys(eager).length).toBeGreaterThan(100);
  expect(verdicts(lazy)).toEqual(verdicts(eager));
});
