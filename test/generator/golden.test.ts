import { cpSync, existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { editorSchema } from "../../generator/manifest/editor-schema.js";
import { toolcast } from "../support/cli.js";
import { checkout, folderWith } from "../support/folders.js";
import { linkPackage, typeCheck } from "../support/typescript.js";

// A case is a folder under test/golden with a toolcast.yaml. `npm run update` writes its expected/ folder.
const cases = join(checkout, "test/golden");

test.for(readdirSync(cases))("%s", async (name) => {
  const expected = join(cases, name, "expected");
  const folder = folderWith({ "package.json": '{ "type": "module" }' });
  cpSync(join(cases, name), folder, { recursive: true, filter: (path) => path !== expected });
  const { status, stderr } = await toolcast(["generate", "--out", "out"], { cwd: folder });
  const [server] = existsSync(join(folder, "out")) ? readdirSync(join(folder, "out")) : [];
  const written = server ? readdirSync(join(folder, "out", server)) : [];

  expect(status).toBe(name.startsWith("error-") ? 1 : 0);
  const files = new Map(
    written.map((file) => [file, readFileSync(join(folder, "out", server, file), "utf8")]),
  );
  if (stderr) files.set("stderr.txt", stderr);
  for (const [file, text] of files) await expect(text).toMatchFileSnapshot(join(expected, file));
  if (existsSync(expected)) expect(readdirSync(expected).filter((file) => !files.has(file))).toEqual([]);

  if (!server) return;
  linkPackage(folder);
  const sources = written.filter((file) => file.endsWith(".ts")).map((file) => join("out", server, file));
  expect(await typeCheck(folder, sources)).toMatchObject({ status: 0, stdout: "" });
});

test("the editor's schema is that of the manifest's shape", async () => {
  await expect(`${JSON.stringify(editorSchema(), null, 2)}\n`).toMatchFileSnapshot(
    join(checkout, "manifest.schema.json"),
  );
});
