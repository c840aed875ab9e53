// The same server on fastmcp.
import { FastMCP } from "fastmcp";
import { echo, tools } from "./echo-tools.js";

const server = new FastMCP({ name: "bench", version: "1.0.0" });
for (const { inputSchema, ...tool } of tools)
  server.addTool({
    ...tool,
    parameters: inputSchema,
    execute: async ({ text }) => JSON.parse(await echo(text)),
  });
await server.start({ transportType: "stdio" });
