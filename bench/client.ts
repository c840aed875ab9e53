import { Client } from "@modelcontextprotocol/client";
import { getDefaultEnvironment, StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import type { JsonObject } from "../runtime/json.js";

export interface BenchClient {
  /** Throws on a tool error, so that no failure is timed as a quick call. */
  call(name: string, args: JsonObject): Promise<void>;
  close(): Promise<void>;
}

/** Starts `node ...args` as a host would, and lists its tools. */
export async function connect(args: string[]): Promise<BenchClient> {
  const { TOOLCAST_SANDBOX } = process.env;
  const env = { ...getDefaultEnvironment(), ...(TOOLCAST_SANDBOX && { TOOLCAST_SANDBOX }) };
  const client = new Client({ name: "bench", version: "1" });
  await client.connect(new StdioClientTransport({ command: process.execPath, args, env }));
  await client.listTools();
  return {
    async call(name, args): Promise<void> {
      const result = await client.callTool({ name, arguments: args });
      if (result.isError) throw new Error(`${name} failed: ${JSON.stringify(result.content)}`);
    },
    close: () => client.close(),
  };
}
