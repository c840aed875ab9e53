import type { Transport } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { closeHost, createHost, type Host, localCaller, type ServerDefinition } from "./host.js";
import type { ServerOptions } from "./options.js";
import { createProtocolServer } from "./protocol.js";

export interface ToolServer {
  /** Serves one client, in whichever protocol revision it speaks. */
  connect(transport: Transport): void;
  /** Ends the connections, the running calls and their processes. */
  close(): Promise<void>;
}

export function createServer(definition: ServerDefinition, options: ServerOptions = {}): ToolServer {
  const host = createHost(definition, options);
  return { connect: (transport) => connect(host, transport), close: () => closeHost(host) };
}

export function connect(host: Host, transport: Transport): void {
  const connection = serveStdio(({ era }) => createProtocolServer(host, localCaller(host), era), {
    transport,
  });
  host.closers.push(() => connection.close());
}
