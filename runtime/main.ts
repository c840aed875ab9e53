import { Command } from "commander";
import { addServerFlags, runCommandLine, type ServerFlags, serverOptionsFrom } from "./flags.js";
import type { ServerDefinition } from "./host.js";
import { Hosting } from "./hosting.js";
import { serverFor } from "./server.js";
import { claimStdio, reserveStdout } from "./stdio/transport.js";

/**
 * The whole program of a generated or built server: reads the server flags, then serves. It takes
 * a function, so that what a handler's module prints as it loads stays out of the protocol.
 */
export async function main(load: () => Promise<ServerDefinition>): Promise<void> {
  const stdout = reserveStdout();
  const definition = await load();
  const { name, description = "An MCP server." } = definition.spec;
  const command = addServerFlags(new Command(name).description(description).exitOverride());
  command.configureOutput({ writeOut: (text) => stdout.write(text) });
  command.action((flags: ServerFlags) => serve(new Hosting(definition, serverOptionsFrom(flags))));
  await runCommandLine(command, process.argv.slice(2));
}

/** Serves until the client leaves or the process is told to end, then ends the process. */
export async function serve(hosting: Hosting): Promise<void> {
  const { auditLog, http } = hosting.host.options;
  if (auditLog !== undefined) (await import("./audit/file.js")).requireWritable(auditLog);
  const server = serverFor(hosting);
  const close =
    http === undefined ? server.close : await (await import("./http/server.js")).serveHttp(hosting, http);
  const stop = (): void => void close().finally(() => process.exit());
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, stop);
  if (http === undefined) server.connect(claimStdio(stop));
}
