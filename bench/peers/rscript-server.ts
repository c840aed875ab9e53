// A server as one writes it by hand on the SDK: Rscript starts for each call, with no sandbox.
import { execFile } from "node:child_process";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { type CallToolResult, McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import * as z from "zod";

const here = (path: string): string => fileURLToPath(new URL(path, import.meta.url));

async function callR(cwd: string, file: string, name: string, input: object): Promise<CallToolResult> {
  const args = [here("call-function.R"), file, name, JSON.stringify(input)];
  const { stdout } = await promisify(execFile)("Rscript", args, { cwd });
  return { content: [{ type: "text", text: stdout }], structuredContent: JSON.parse(stdout) };
}

serveStdio(() => {
  const server = new McpServer({ name: "rscript", version: "1.0.0" });
  server.registerTool(
    "add",
    {
      description: "Add two numbers.",
      inputSchema: z.object({ a: z.number(), b: z.number() }),
      outputSchema: z.object({ sum: z.number() }),
    },
    (input) => callR(here("../r"), "functions.R", "add", input),
  );
  server.registerTool(
    "fit_one_compartment",
    { description: "Fit a one-compartment model.", inputSchema: z.object({ dataset: z.string() }) },
    ({ dataset }) =>
      callR(here("../../manifests/pk"), "scripts/fit_one_compartment.R", "fit_one_compartment", {
        dataset: `data/${dataset}`,
      }),
  );
  return server;
});
