import { availableParallelism } from "node:os";
import pLimit, { type LimitFunction } from "p-limit";
import { ToolError } from "../errors.js";
import { perHost } from "../host.js";
import { MAX_WAITING_CALLS } from "../limits.js";
import type { ToolSpec } from "../spec.js";

export const MAX_RUNNING_CALLS = Math.max(4, 2 * availableParallelism());

/** `giveWay` frees the call's place for another, for a call that from then on only waits. */
type Work<T> = (signal: AbortSignal, giveWay: () => void) => Promise<T>;

/** Bounds the calls that run at once, for the server and for each tool with `concurrency`. */
class CallQueue {
  readonly #all = pLimit(MAX_RUNNING_CALLS);
  readonly #byTool = new Map<ToolSpec, LimitFunction>();
  readonly #running = new Map<AbortController, Promise<unknown>>();
  #waiting = 0;
  #closed = false;

  async run<T>(tool: ToolSpec, cancelled: AbortSignal, work: Work<T>): Promise<T> {
    if (this.#waiting >= MAX_WAITING_CALLS)
      throw new ToolError(`The server is busy: ${MAX_WAITING_CALLS} calls are waiting. Try again later.`);
    this.#waiting += 1;
    // A look at a job starts no process, and must be answered however busy the server is.
    if (tool.binding.kind === "job") return this.#start(cancelled, (signal) => work(signal, () => {}));
    const takeTurn = (): Promise<T> =>
      new Promise((resolve) => {
        const hold = (giveWay: () => void): void =>
          resolve(this.#start(cancelled, (signal) => work(signal, giveWay)).finally(giveWay));
        void this.#all(() => new Promise<void>(hold));
      });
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
