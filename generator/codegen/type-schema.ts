import { mapValues } from "../../runtime/json.js";
import type { ObjectSchema, Schema } from "../../runtime/schema/schema.js";
import { comment } from "./escape.js";

export interface TypingRules {
  /** The name of the type for `#/$defs/NAME`. */
  nameOf(definition: string): string;
  /** Whether a property with a default is always there, as it is for a handler. */
  defaultsFilled: boolean;
}

/**
 * Rebuilds a schema from only what bears on its type, in the dialect of json-schema-to-typescript.
 * That library would follow `$ref`, rename by `title`, paste `tsType` as code and unroll `maxItems`.
 */
export function typeSchema(schema: Schema, rules: TypingRules): ObjectSchema {
  if (typeof schema === "boolean") return { tsType: schema ? "unknown" : "never" };
  // Validation fills in no default below a choice.
  const branch = (choice: Schema): ObjectSchema =>
    typeSchema(typeof choice === "object" ? { type: schema.type, ...choice } : choice, {
      ...rules,
      defaultsFilled: false,
    });
  const choices = [schema.anyOf, schema.oneOf].flatMap((list) =>
    list?.every((choice) => describesType(choice)) ? [{ anyOf: list.map(branch) }] : [],
  );
  const others = [
    ...(schema.$ref === undefined ? [] : [{ tsType: rules.nameOf(schema.$ref.slice("#/$defs/".length)) }]),
    ...(schema.allOf ?? []).filter(describesType).map((part) => typeSchema(part, rules)),
    ...choices,
  ];
  const parts =
    others.length > 0 && !schema.properties && !schema.items ? others : [ownType(schema, rules), ...others];
  const description = describe(schema);
  return { ...(parts.length === 1 ? parts[0] : { allOf: parts }), ...(description && { description }) };
}

function describesType(schema: Schema): boolean {
  const keywords = ["type", "enum", "const", "properties", "items", "$ref", "anyOf", "oneOf", "allOf"];
  return typeof schema === "object" && keywords.some((keyword) => keyword in schema);
}

function ownType(schema: ObjectSchema, rules: TypingRules): ObjectSchema {
  const values = "const" in schema ? [schema.const] : schema.enum;
  if (values) return union(values.map((value) => ({ tsType: JSON.stringify(value) })));
  const implied = schema.properties ? "object" : schema.items ? "array" : [];
  return union(
    [schema.type ?? implied].flat().map((type) => {
      if (type === "object") return objectType(schema, rules);
      return type === "array" ? arrayType(schema, rules) : { type };
    }),
  );
}

function union(members: ObjectSchema[]): ObjectSchema {
  return members.length > 1 ? { anyOf: members } : (members[0] ?? { tsType: "unknown" });
}

function objectType(schema: ObjectSchema, rules: TypingRules): ObjectSchema {
  const { properties = {}, additionalProperties, patternProperties, required = [] } = schema;
  const entries = Object.entries(properties);
  const further = [
    ...Object.values(patternProperties ?? {}),
    ...(additionalProperties ? [additionalProperties] : []),
  ];
  if (entries.length === 0 && further.length === 0)
    return { tsType: `Record<string, ${additionalProperties === false ? "never" : "unknown"}>` };
  const filled = entries.filter(
    ([, property]) => rules.defaultsFilled && typeof property === "object" && "default" in property,
  );
  const furtherType = entries.length > 0 || union(further.map((part) => typeSchema(part, rules)));
  return {
    type: "object",
    properties: mapValues(properties, (property) => typeSchema(property, rules)),
    required: [
      ...required.filter((name) => Object.hasOwn(properties, name)),
      ...filled.map(([name]) => name),
    ],
    additionalProperties: further.length > 0 && furtherType,
  };
}

function arrayType(schema: ObjectSchema, rules: TypingRules): ObjectSchema {
  const { prefixItems, minItems } = schema;
  const rest = schema.items ?? schema.unevaluatedItems !== false;
  if (!prefixItems) return { type: "array", items: typeSchema(rest, rules) };
  const least = Math.min(typeof minItems === "number" ? minItems : 0, prefixItems.length);
  const isClosed = rest === false || schema.maxItems === prefixItems.length;
  const tuple: Record<string, unknown> = {
    type: "array",
    items: prefixItems.map((item) => typeSchema(item, rules)),
    minItems: least,
    ...(isClosed ? { maxItems: prefixItems.length } : { additionalItems: typeSchema(rest, rules) }),
  };
  return tuple;
}

function describe(schema: ObjectSchema): string {
  const lines = [
    schema.description?.trim() ?? schema.title,
    "default" in schema && `@default ${JSON.stringify(schema.default)}`,
    schema.deprecated === true && "@deprecated",
  ];
  return comment(lines.filter(Boolean).join("\n"));
}
