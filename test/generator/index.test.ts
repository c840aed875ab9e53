import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { build, check, generate, load, ManifestError } from "../../dist/index.js";
import { connect } from "../support/client.js";
import { folderWith } from "../support/folders.js";

const GOOD = "name: demo\ntools:\n  - { name: hello, description: Greets., command: [echo, hi] }\n";

test("check returns faults, and the other functions throw them", async () => {
  const dir = folderWith({ "toolcast.yaml": GOOD.replace("command", "comand") });
  const diagnostics = [{ severity: "error", line: 3, message: 'Unknown key "comand".' }];
  expect(await check(dir)).toMatchObject({ ok: false, diagnostics });
  for (const step of [load, generate, build]) await expect(step(dir)).rejects.toThrow(ManifestError);
});

test("load gives the spec, and runs no handler", async () => {
  const dir = folderWith({
    "toolcast.yaml": GOOD.replace("command: [echo, hi]", 'handler: "./h.ts#hello"'),
    "h.ts": 'throw new Error("ran"); export const hello = () => "hi";',
  });
  expect(await load(dir)).toMatchObject({ spec: { tools: [{ name: "hello" }] }, warnings: [] });
});

test("generate writes only without check, and then finds no change", async () => {
  const dir = folderWith({ "toolcast.yaml": GOOD });
  const out = join(dir, "out");
  const { changes } = await generate(dir, { out, check: true });
  expect([changes.length > 0, existsSync(out)]).toEqual([true, false]);
  expect((await generate([dir], { out })).changes).toEqual(changes);
  expect((await generate(dir, { out, check: true })).changes).toEqual([]);
});

test("build gives a server that runs", async () => {
  const { entry } = await build(folderWith({ "toolcast.yaml": GOOD }), { out: folderWith() });
  expect((await (await connect([entry])).call("hello")).text).toBe("hi\n");
});
