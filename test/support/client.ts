import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { Client as OlderClient } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport as OlderTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { afterAll } from "vitest";
import { cli } from "./cli.js";
import { folderWith } from "./folders.js";

const open = [];
afterAll(() => Promise.all(open.splice(0).map(({ client }) => client.close())));

/**
 * Starts `node ...args` and connects a real MCP client: of SDK 2 on revision 2026-07-28, or with
 * `sdk: 1` the older one. It is closed after the test file.
 */
export async function connect(
  args,
  { sdk = 2, env, cwd, capabilities = {}, extensions = [], command = process.execPath } = {},
) {
  const launch = { command, args, cwd, env: { ...process.env, ...env }, stderr: "pipe" };
  const identity = { name: "test", version: "1" };
  const transport = sdk === 1 ? new OlderTransport(launch) : new StdioClientTransport(launch);
  const client =
    sdk === 1
      ? new OlderClient(identity, { capabilities })
      : new Client(identity, {
          capabilities,
          extensions,
          versionNegotiation: { mode: { pin: "2026-07-28" } },
        });
  let stderr = "";
  transport.stderr.on("data", (chunk) => {
    stderr += chunk;
  });
  await client.connect(transport).catch((error) => {
    throw new Error(`${error.message}\n${stderr}`);
  });
  const server = { ...withCall(client, sdk), pid: transport.pid, stderr: () => stderr };
  open.push(server);
  return server;
}

export function withCall(client, sdk) {
  return {
    client,
    /** The MCP result, with all its text blocks joined as `text`. */
    async call(name, args = {}, options = undefined) {
      const request = { name, arguments: args };
      const result = await (sdk === 1
        ? client.callTool(request, undefined, options)
        : client.callTool(request, options));
      return { ...result, text: result.content.flatMap((block) => block.text ?? []).join("\n") };
    },
  };
}

/** Serves a manifest, given as YAML text or as an object, from a new folder that also holds `files`. */
export async function serve(manifest, { files = {}, flags = [], ...options } = {}) {
  const text = typeof manifest === "string" ? manifest : JSON.stringify(manifest);
  const folder = folderWith({ "toolcast.yaml": text, ...files });
  return { folder, ...(await connect([cli, "serve", folder, ...flags], options)) };
}
