/** A call that failed for a reason its caller can act on. The message is the text of the reply. */
export class ToolError extends Error {
  override name = "ToolError";
}
