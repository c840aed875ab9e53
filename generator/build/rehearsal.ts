import { pathToFileURL } from "node:url";
import { Client, InMemoryTransport } from "@modelcontextprotocol/client";
import type { ServerSpec } from "../../runtime/spec.js";

// A program that takes a built runtime through a stand-in server's first requests. V8 caches the code that ran.

const spec: ServerSpec = {
  name: "rehearsal",
  version: "0",
  roots: {},
  tools: [
    {
      name: "echo",
      description: "Gives its input back.",
      inputSchema: {
        type: "object",
        properties: { text: { type: "string", default: "" } },
        additionalProperties: false,
      },
      outputSchema: { type: "object", properties: { text: { type: "string" } }, required: ["text"] },
      annotations: { readOnlyHint: true, openWorldHint: false },
      dir: ".",
      binding: { kind: "handler", module: "", export: "echo" },
      timeoutMs: 10_000,
      maxOutputBytes: 1024,
      env: {},
      roots: [],
      reads: [],
      writes: [],
      network: false,
      asOf: { field: "as_of" },
      attach: [],
      scopes: [],
    },
  ],
};

const { createServer }: typeof import("../../runtime/index.js") = await import(
  pathToFileURL(process.argv[2] ?? "").href
);
const server = createServer({ spec, baseDir: ".", handlers: { "#echo": (input: unknown) => input } });
for (const mode of ["legacy", "auto"] as const) {
  const [near, far] = InMemoryTransport.createLinkedPair();
  server.connect(far);
  const client = new Client({ name: "rehearsal", version: "0" }, { versionNegotiation: { mode } });
  await client.connect(near);
  await client.listTools();
  await client.callTool({ name: "echo" });
  await client.close();
}
await server.close();
