import { type McpRequestContext, Server, type ServerContext, type Tool } from "@modelcontextprotocol/server";
import { warmUp } from "./bindings/registry.js";
import type { ProgressListener } from "./call/report.js";
import { type Caller, type Host, mayCall, mayUse, perHost } from "./host.js";
import { offerPrompts, offerResources } from "./offers.js";
import { advertise } from "./schema/advertise.js";
import type { ToolSpec } from "./spec.js";

const listingOf = perHost((host): { tool: ToolSpec; listed: Tool }[] =>
  [...host.tools.values()].map((tool) => ({ tool, listed: advertise(tool) })),
);

/** The SDK's server for one connection or request. It is cheap to make, since all state is the host's. */
export function createProtocolServer(host: Host, caller: Caller, era: McpRequestContext["era"]): Server {
  const { name, version, description, instructions } = host.spec;
  const server = new Server({ name, version, description }, { capabilities: { tools: {} }, instructions });

  server.setRequestHandler("tools/list", () => {
    warmUp(
      host,
      [...host.tools.values()].filter((tool) => mayUse(caller, tool)),
    );
    return {
      tools: listingOf(host).flatMap(({ tool, listed }) => (mayCall(host, caller, tool) ? [listed] : [])),
    };
  });

  server.setRequestHandler("tools/call", async ({ params }, context) => {
    // The validator and the bindings stay off the way to the first `tools/list`.
    const { callTool } = await import("./call/road.js");
    const { withDialogue } = await import("./call/rounds.js");
    return withDialogue({ server, context, caller, params }, (dialogue) =>
      callTool(host, {
        name: params.name,
        arguments: params.arguments ?? {},
        caller,
        signal: context.mcpReq.signal,
        onProgress: progressListener(context),
        dialogue,
      }),
    );
  });

  if (host.spec.resources) offerResources(server, host, caller, era === "legacy");
  if (host.spec.prompts) offerPrompts(server, host, caller);
  return server;
}

function progressListener({ mcpReq }: ServerContext): ProgressListener | undefined {
  const progressToken = mcpReq._meta?.progressToken;
  if (progressToken === undefined) return undefined;
  return (progress) => {
    // A client that has gone needs no progress, and its call is cancelled anyway.
    mcpReq
      .notify({ method: "notifications/progress", params: { progressToken, ...progress } })
      .catch(() => {});
  };
}
