import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";

const base64 = (folder, name) => readFileSync(join(folder, name), "base64");
const resource = (uri, text) => ({ type: "resource", resource: { uri, mimeType: "text/plain", text } });

export function audio(_input, { content, roots }) {
  content({ type: "audio", mimeType: "audio/wav", data: base64(roots.files, "silence.wav") });
}

export function embeddedResource(_input, { content }) {
  content(resource("test://embedded-resource", "This is an embedded resource content."));
}

export function mixedContent(_input, { content, roots }) {
  content({ type: "image", mimeType: "image/png", data: base64(roots.files, "pixel.png") });
  content(resource("test://mixed-content-resource", "Some data."));
  return "Multiple content types test:";
}

export async function withProgress(_input, { progress }) {
  for (const done of [0, 50, 100]) {
    progress(done, 100);
    await setTimeout(50);
  }
  return "Done.";
}

const form = (message, properties, required = []) => ({
  method: "elicitation/create",
  params: { message, requestedSchema: { type: "object", properties, required } },
});
const field = (name, type = "string") => form(`Give ${name}.`, { [name]: { type } }, [name]);
const sample = (text) => ({
  method: "sampling/createMessage",
  params: { messages: [{ role: "user", content: { type: "text", text } }], maxTokens: 100 },
});
const listRoots = { method: "roots/list", params: {} };

export function askModel({ prompt = "What is the capital of France?" }, { ask }) {
  return `LLM response: ${ask({ reply: sample(prompt) }).reply.content.text}`;
}

export function askAccount({ message }, { ask }) {
  const fields = { username: { type: "string" }, email: { type: "string" } };
  return `User response: ${JSON.stringify(ask({ account: form(message, fields, ["username", "email"]) }))}`;
}

export function askWithDefaults(_input, { ask }) {
  const person = form("Check these values.", {
    name: { type: "string", default: "John Doe" },
    age: { type: "integer", default: 30 },
    score: { type: "number", default: 95.5 },
    status: { type: "string", enum: ["active", "inactive", "pending"], default: "active" },
    verified: { type: "boolean", default: true },
  });
  return `Elicitation completed: ${JSON.stringify(ask({ person }))}`;
}

export function askChoices(_input, { ask }) {
  const plain = { type: "string", enum: ["option1", "option2", "option3"] };
  const titled = [1, 2, 3].map((number) => ({ const: `value${number}`, title: `Choice ${number}` }));
  const choices = form("Choose.", {
    untitledSingle: plain,
    titledSingle: { type: "string", oneOf: titled },
    legacyEnum: { type: "string", enum: ["opt1", "opt2", "opt3"], enumNames: ["One", "Two", "Three"] },
    untitledMulti: { type: "array", items: plain },
    titledMulti: { type: "array", items: { anyOf: titled } },
  });
  return `Elicitation completed: ${JSON.stringify(ask({ choices }))}`;
}

export const askName = (_input, { ask }) =>
  `Hello, ${ask({ user_name: field("name") }).user_name.content?.name}!`;

export const askRoots = (_input, { ask }) => ask({ client_roots: listRoots });

export const askOk = (_input, { ask }) =>
  `state-ok: ${ask({ confirm: field("ok", "boolean") }).confirm.action}`;

const everything = { user_name: field("name"), greeting: sample("Greet me."), client_roots: listRoots };

export const askEverything = (_input, { ask }) => ask(everything);

export const askTwice = (_input, { ask }) => ({
  ...ask({ step1: field("name") }),
  ...ask({ step2: field("color") }),
});

export const askWhatIsPossible = (_input, { ask, canAsk }) =>
  ask(Object.fromEntries(Object.entries(everything).filter(([, { method }]) => canAsk(method))));

export const promptWithContext = (_args, { ask }) =>
  `Use this context: ${ask({ user_context: field("context") }).user_context.content?.context}`;
