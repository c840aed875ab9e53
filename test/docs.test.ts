import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { globSync } from "tinyglobby";
import { describe, expect, test } from "vitest";
import { cli, run, toolcast } from "./support/cli.js";
import { checkout, folderWith } from "./support/folders.js";
import { describeWithR } from "./support/programs.js";

// On each page, a block marked `file=NAME` is a file, and a `console` block is run among those files.
// In its output, … stands for any text.

const pages = globSync(["*.md", "docs/*.md"], { cwd: checkout }).map((name) => {
  const text = readFileSync(join(checkout, name), "utf8");
  const blocks = [...text.matchAll(/^```(\w*)(?: file=(\S+))?\n(.*?)^```$/gms)];
  const files = Object.fromEntries(blocks.flatMap(([, , file, body]) => (file ? [[file, body]] : [])));
  const steps = blocks.flatMap(([, kind, , body]) =>
    kind === "console" ? body.split(/^\$ /m).slice(1) : [],
  );
  return { name, text, files, steps };
});

for (const { name, files, steps } of pages.filter((page) => page.steps.length > 0)) {
  const group = Object.keys(files).some((file) => file.endsWith(".R")) ? describeWithR() : describe;
  group(name, () => {
    test("its examples give what it shows", async () => {
      const cwd = folderWith(files);
      const env = { NODE: process.execPath, CLI: cli, XDG_STATE_HOME: folderWith() };
      for (const step of steps) {
        const [line, ...shown] = step.trimEnd().split("\n");
        const { stdout } = await run(
          "sh",
          ["-c", `exec 2>&1; toolcast() { "$NODE" "$CLI" "$@"; }; ${line}`],
          { cwd, env },
        );
        const pieces = shown
          .join("\n")
          .split(/\n?…/)
          .map((piece) => piece.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
        expect(stdout.trimEnd(), line).toMatch(new RegExp(`^${pieces.join(".*")}$`, "s"));
      }
    });
  });
}

test.each(pages.filter(({ files }) => files["toolcast.yaml"]))(
  "the manifest of $name has no fault",
  async ({ files }) => {
    expect(await toolcast(["check", "--strict", folderWith(files)])).toMatchObject({ status: 0, stderr: "" });
  },
);

test.each(pages)("each link of $name leads somewhere", ({ name, text }) => {
  const anchorsOf = (markdown) =>
    [...markdown.matchAll(/^#+ (.*)/gm)].map(([, title]) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, "")
        .replaceAll(" ", "-"),
    );
  const broken = [...text.matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g)].filter(([, path, anchor]) => {
    const target = join(checkout, path ? join(dirname(name), path) : name);
    return !existsSync(target) || (anchor && !anchorsOf(readFileSync(target, "utf8")).includes(anchor));
  });
  expect(broken.map(([link]) => link)).toEqual([]);
});
