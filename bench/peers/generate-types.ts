// Types from a manifest, with yaml and json-schema-to-typescript at their defaults: MANIFEST OUT.
import { readFileSync, writeFileSync } from "node:fs";
import { compile } from "json-schema-to-typescript";
import { parse } from "yaml";

const [manifest = "", out = ""] = process.argv.slice(2);
const types: string[] = [];
for (const { name, inputSchema, outputSchema } of parse(readFileSync(manifest, "utf8")).tools)
  types.push(await compile(inputSchema, `${name}_input`), await compile(outputSchema, `${name}_output`));
writeFileSync(out, types.join("\n"));
