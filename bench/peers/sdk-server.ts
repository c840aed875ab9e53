// A server as one writes it by hand on the SDK.
import { McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { echo, tools } from "./echo-tools.js";

serveStdio(() => {
  const server = new McpServer({ name: "bench", version: "1.0.0" });
  for (const { name, ...config } of tools)
    server.registerTool(name, config, async (input) => {
      const text = await echo(input.text);
      return { content: [{ type: "text", text }], structuredContent: JSON.parse(text) };
    });
  return server;
});
