import { Command } from "commander";
import { addServerFlags, runCommandLine, type ServerFlags, serverOptionsFrom } from "./flags.js";
import { closeHost, createHost, type ServerDefinition } from "./host.js";
import type { ServerOptions } from "./options.js";
import { connect } from "./server.js";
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
  command.action((flags: ServerFlags) => serve(definition, serverOptionsFrom(flags)));
  await runCommandLine(command, process.argv.slice(2));
}

/** Serves until the client leaves or the process is told to end, then ends the process. */
export async function serve(definition: ServerDefinition, options: ServerOptions): Promise<void> {
  const host = createHost(definition, options);
  if (options.auditLog !== undefined) (await import("./audit/file.js")).requireWritable(options.auditLog);
  let closing: Promise<void> | undefined;
  const close =
    options.http === undefined
      ? (): Promise<void> => (closing ??= closeHost(host))
      : await (await import("./http/server.js")).serveHttp(() => host, options.http);
  const stop = (): void => void close().finally(() => process.exit());
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, stop);
  if (options.http === undefined) connect(host, claimStdio(stop));
}
