import { Command } from "commander";
import { addServerFlags, runCommandLine, type ServerFlags, serverOptionsFrom } from "./flags.js";
import { closeHost, createHost, type ServerDefinition } from "./host.js";
import type { ServerOptions } from "./options.js";
import { connect } from "./server.js";
import { claimStdio } from "./stdio/transport.js";

/** The whole program of a generated or built server: reads the server flags, then serves. */
export function main(
  definition: ServerDefinition,
  args: readonly string[] = process.argv.slice(2),
): Promise<void> {
  const { name, description = "An MCP server." } = definition.spec;
  const command = addServerFlags(new Command(name).description(description).exitOverride());
  command.action((flags: ServerFlags) => serve(definition, serverOptionsFrom(flags)));
  return runCommandLine(command, args);
}

/** Serves until the client leaves or the process is told to end, then ends the process. */
export function serve(definition: ServerDefinition, options: ServerOptions): void {
  const host = createHost(definition, options);
  let stopping = false;
  const stop = (): void => {
    if (!stopping) void closeHost(host).finally(() => process.exit());
    stopping = true;
  };
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, stop);
  connect(host, claimStdio(stop));
}
