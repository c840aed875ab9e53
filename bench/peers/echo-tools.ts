// The sample manifest's tools, as one writes them with zod. The first argument is how many.
import { execFile } from "node:child_process";
import { promisify } from "node:util";
import * as z from "zod";

export const tools = Array.from({ length: Number(process.argv[2]) }, (_, index) => ({
  name: `echo_${index}`,
  description: `Print a text, number ${index}.`,
  inputSchema: z.strictObject({
    text: z.string().describe(`What tool ${index} prints.`),
    count: z
      .int()
      .min(1)
      .max(100 + index)
      .default(1),
    unit: z.enum(["mg", "g", `unit${index}`]).optional(),
    loud: z.boolean().optional(),
  }),
  outputSchema: z.object({ said: z.string().describe(`What tool ${index} printed.`) }),
}));

const SANDBOX = [
  ...["--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL"],
  ...["/usr", "/bin", "/lib", "/lib64", "/etc"].flatMap((folder) => ["--ro-bind-try", folder, folder]),
  ...["--dev", "/dev", "--proc", "/proc", "--tmpfs", "/tmp"],
];

export async function echo(text: string): Promise<string> {
  const argv = [...SANDBOX, "/bin/echo", JSON.stringify({ said: text })];
  return (await promisify(execFile)("bwrap", argv, { timeout: 50_000 })).stdout;
}
