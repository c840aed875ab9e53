import * as z from "zod";
import { fields } from "./fields.js";
import { handlerReference, itemName, scalar, scopes, size, text } from "./values.js";

const shared = {
  title: text.optional().describe("A name for people."),
  scopes: scopes.optional().describe("The scopes that a caller needs to see and use it."),
};

export const resourceShape = fields({
  name: itemName.describe("The resource's name."),
  uri: z
    .string()
    .regex(/^[A-Za-z][A-Za-z0-9+.-]*:\S+$/, "Write it as study://plan or study://runs/{run}, with no spaces.")
    .describe("Its address. {name} stands for one part of a path, and {+name} for several."),
  description: text.describe("What it holds."),
  mimeType: text.optional().describe("Default: by the file's extension, or text/plain."),
  text: z.string().optional().describe("The content. {{name}} inserts a variable of the URI."),
  root: text.optional().describe("The root that holds the file."),
  file: text.optional().describe("A path inside the root. {{name}} inserts a variable of the URI."),
  handler: handlerReference.optional().describe("A TypeScript function that gives the text."),
  maxOutput: size.optional().describe("The largest file that is served. Default: 2MiB."),
  ...shared,
});

const argumentShape = fields({
  name: z.string().regex(/^[A-Za-z_][\w-]*$/, "Use letters, digits, _ and -."),
  description: text.optional(),
  required: z.boolean().optional().describe("Default: false."),
  default: scalar.optional().describe("The value where none is given."),
  enum: z.array(scalar).min(1).optional().describe("The allowed values, which hosts offer as completions."),
  root: text.optional().describe("Makes it a path inside this root, which hosts complete."),
});

const messageShape = fields({
  role: z.enum(["user", "assistant"]).optional().describe("Default: user."),
  text: text.optional().describe("{{name}} inserts an argument."),
  resource: text.optional().describe("The URI of a resource to embed. {{name}} inserts an argument."),
});

export const promptShape = fields({
  name: itemName.describe("The name that people choose the prompt by."),
  description: text.describe("What the prompt is for."),
  arguments: z.array(argumentShape).optional().describe("What the person fills in."),
  text: text.optional().describe("The prompt, as one message. {{name}} inserts an argument."),
  messages: z.array(messageShape).min(1).optional().describe("The prompt, as texts and resources."),
  handler: handlerReference.optional().describe("A TypeScript function that gives the prompt."),
  ...shared,
});

export type WrittenResource = z.output<typeof resourceShape>;
export type WrittenPrompt = z.output<typeof promptShape>;
