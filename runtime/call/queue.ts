import { availableParallelism } from "node:os";
import pLimit, { type LimitFunction } from "p-limit";
import { ToolError } from "../errors.js";
import { perHost } from "../host.js";
import { MAX_WAITING_CALLS } from "../limits.js";
import type { ToolSpec } from "../spec.js";

export const MAX_RUNNING_CALLS = Math.max(4, 2 * availableParallelism());

/** Bounds the calls that run at once, for the server and for each tool with `concurrency`. */
class CallQueue {
  readonly #all = pLimit(MAX_RUNNING_CALLS);
  readonly #byTool = new Map<ToolSpec, LimitFunction>();
  readonly #running = new Map<AbortController, Promise<unknown>>();
  #waiting = 0;
  #closed = false;

  async run<T>(
    tool: ToolSpec,
    cancelled: AbortSignal,
    work: (signal: AbortSignal) => Promise<T>,
  ): Promise<T> {
    if (this.#waiting >= MAX_WAITING_CALLS)
      throw new ToolError(`The server is busy: ${MAX_WAITING_CALLS} calls are waiting. Try again later.`);
    this.#waiting += 1;
    const takeTurn = (): Promise<T> => this.#all(() => this.#start(cancelled, work));
    if (tool.concurrency === undefined) return takeTurn();
    const limit = this.#byTool.get(tool) ?? pLimit(tool.concurrency);
    this.#byTool.set(tool, limit);
    return limit(takeTurn);
  }

  async #start<T>(cancelled: AbortSignal, work: (signal: AbortSignal) => Promise<T>): Promise<T> {
    this.#waiting -= 1;
    if (cancelled.aborted || this.#closed) throw new ToolError("The call was cancelled.");
    const controller = new AbortController();
    const cancel = (): void => controller.abort(new ToolError("The call was cancelled."));
    cancelled.addEventListener("abort", cancel);
    const running = work(controller.signal);
    this.#running.set(controller, running);
    try {
      return await running;
    } finally {
      this.#running.delete(controller);
      cancelled.removeEventListener("abort", cancel);
    }
  }

  /** Cancels the running calls, and waits until they have cleaned up. */
  async close(): Promise<void> {
    this.#closed = true;
    for (const controller of this.#running.keys()) controller.abort(new ToolError("The server is closing."));
    await Promise.allSettled(this.#running.values());
  }
}

export const queueOf = perHost((host) => {
  const queue = new CallQueue();
  host.closers.push(() => queue.close());
  return queue;
});
