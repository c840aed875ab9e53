import { type ServerFlags, serverOptionsFrom } from "../../runtime/flags.js";
import { serve } from "../../runtime/main.js";
import { reserveStdout } from "../../runtime/stdio/transport.js";
import { loadDefinition } from "../load.js";

export async function serveManifest(reference: string, flags: ServerFlags): Promise<void> {
  // A handler's module may print as it loads.
  reserveStdout();
  await serve(await loadDefinition(reference), serverOptionsFrom(flags));
}
