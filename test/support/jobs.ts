import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, vi } from "vitest";
import { cli } from "./cli.js";
import { connect } from "./client.js";
import { folderWith } from "./folders.js";

export const until = (holds) => vi.waitUntil(holds, { timeout: 50_000, interval: 50 });

/** A job that runs until the test creates `go` in its work folder. It gives up after a minute. */
export const HOLD = "echo held; for i in $(seq 600); do [ -e $HOME/go ] && exit; sleep 0.1; done; exit 9";

export type Project = ReturnType<typeof project>;
export type JobServer = Awaited<ReturnType<Project["serve"]>>;

/** A manifest's folder with a state folder of its own, for any number of servers. */
export function project(manifest, files = {}, shared = {}) {
  const text = typeof manifest === "string" ? manifest : JSON.stringify(manifest);
  const folder = folderWith({ "toolcast.yaml": text, ...files });
  const stateDir = shared.stateDir ?? join(folderWith(), "state");
  const fileOf = (id, name) => join(stateDir, "jobs", id, name);
  return {
    folder,
    stateDir,
    fileOf,
    record: (id, name) => JSON.parse(readFileSync(fileOf(id, `${name}.json`), "utf8")),
    untilFile: (id, name) => until(() => existsSync(fileOf(id, name))),
    release: (id) => writeFileSync(fileOf(id, "work/go"), ""),
    async serve({ flags = [], env, entry = [cli, "serve", folder], ...options } = {}) {
      const args = [...entry, "--state-dir", stateDir, ...(shared.flags ?? []), ...flags];
      const server = await connect(args, { ...options, env: { ...shared.env, ...env } });
      const data = async (name, input) => {
        const reply = await server.call(name, input);
        expect(reply.isError, reply.text).toBeUndefined();
        return reply.structuredContent;
      };
      return {
        ...server,
        data,
        submit: async (name, input) => (await data(name, input)).job_id,
        status: (job_id, wait) => data("job_status", { job_id, wait }),
        ended: (job_id) => data("job_status", { job_id, wait: 50 }),
        names: async () => (await server.client.listTools()).tools.map((tool) => tool.name),
      };
    },
  };
}
