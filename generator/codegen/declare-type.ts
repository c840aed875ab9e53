import { compile } from "json-schema-to-typescript";
import type { ObjectSchema, Schema } from "../../runtime/schema/schema.js";
import { docComment, escapeInvisible } from "./escape.js";
import { pascalCase } from "./names.js";
import { type TypingRules, typeSchema } from "./type-schema.js";

export interface TypeRequest {
  name: string;
  doc: string;
  schema: ObjectSchema;
  defaultsFilled?: boolean;
}

/** The declaration of a type, and of each recursive part of it. */
export async function declareType({
  name,
  doc,
  schema,
  defaultsFilled = false,
}: TypeRequest): Promise<string[]> {
  const nameOf = (definition: string): string => `${name}_${definition.split("_").map(pascalCase).join("_")}`;
  const rules = { defaultsFilled, nameOf };
  const declarations = [`${docComment(doc)}\n${await declare(name, schema, rules)}`];
  for (const [definition, part] of Object.entries(schema.$defs ?? {}))
    declarations.push(await declare(nameOf(definition), part, rules));
  return declarations;
}

// Prettier would take five times as long as all the rest, so `layOut` does its job.
const OPTIONS = { format: false, bannerComment: "", additionalProperties: false, maxItems: -1 };

async function declare(name: string, schema: Schema, rules: TypingRules): Promise<string> {
  const { description: _, ...prepared }: Record<string, unknown> = typeSchema(schema, rules);
  const text = await compile(prepared, "T", OPTIONS);
  return escapeInvisible(layOut(text.trim().replace(/^(export \w+) T\b/, `$1 ${name}`)));
}

/** Indents the library's output, which has one member or comment line on each line. */
function layOut(text: string): string {
  let depth = 0;
  const lines = text.replace(/^\/\*\*\n \* (.*)\n \*\/$/gm, "/** $1 */").split("\n");
  return lines
    .filter(Boolean)
    .map((line, index, all) => {
      if (line.startsWith("/**") || line.startsWith(" *")) return "  ".repeat(depth) + line.trimEnd();
      if (line.startsWith("}")) depth -= 1;
      const indent = "  ".repeat(depth);
      if (line.endsWith("{")) {
        depth += 1;
        return indent + line;
      }
      const endsInterface = index === all.length - 1 && text.startsWith("export interface");
      return (
        indent +
        line.replace(/^(\w+\??: |export type \w+ = )\(([^()]*)\)$/, "$1$2") +
        (endsInterface ? "" : ";")
      );
    })
    .join("\n");
}
