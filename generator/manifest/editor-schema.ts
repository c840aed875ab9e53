import * as z from "zod";
import { KEYWORDS, schemaField } from "./schema/keywords.js";
import { manifestShape } from "./shape.js";

/** The manifest's JSON Schema, for completion and checks in editors, which know draft-07 best. */
export function editorSchema(): object {
  const convert = (shape: z.ZodType): z.core.JSONSchema.BaseSchema =>
    z.toJSONSchema(shape, {
      target: "draft-7",
      io: "input",
      override({ zodSchema, jsonSchema }): void {
        if (Object.is(zodSchema, schemaField)) jsonSchema.allOf = [{ $ref: "#/definitions/schema" }];
      },
    });
  const { $schema, properties, definitions } = convert(
    z.object({ manifest: manifestShape, schema: z.object(KEYWORDS).partial() }),
  );
  return {
    $schema,
    title: "toolcast manifest",
    ...Object(properties?.manifest),
    patternProperties: { "^x-": { description: "A place for anchors and shared schemas." } },
    definitions: { ...Object(definitions), schema: properties?.schema },
  };
}
