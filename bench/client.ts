import { Client } from "@modelcontextprotocol/client";
import { getDefaultEnvironment, StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import type { JsonObject } from "../runtime/json.js";

const { TOOLCAST_SANDBOX } = process.env;

/** The bare environment that hosts give a server. It leaves out NODE_EXTRA_CA_CERTS, which slows every start. */
export const HOST_ENV = { ...getDefaultEnvironment(), ...(TOOLCAST_SANDBOX && { TOOLCAST_SANDBOX }) };

export interface BenchClient {
  /** Throws on a tool error, so that no failure is timed as a quick call. */
  call(name: string, args: JsonObject): Promise<void>;
  close(): Promise<void>;
}

/** Starts `node ...args` as a host would, and lists its tools. */
export async function connect(args: string[]): Promise<BenchClient> {
  const client = new Client({ name: "bench", version: "1" });
  await client.connect(new StdioClientTransport({ command: process.execPath, args, env: HOST_ENV }));
  await client.listTools();
  return {
    async call(name, args): Promise<void> {
      const result = await client.callTool({ name, arguments: args });
      if (result.isError) throw new Error(`${name} failed: ${JSON.stringify(result.content)}`);
    },
    close: () => client.close(),
  };
}
