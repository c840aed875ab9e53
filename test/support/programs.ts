import { spawnSync } from "node:child_process";
import { describe } from "vitest";

/**
 * `describe` for tests that need a system program. Where `probe` fails they are skipped, with the
 * command that installs it. In CI, which installs everything, that is a failure.
 */
export function describeWith(probe, install) {
  if (spawnSync(probe[0], probe.slice(1), { stdio: "ignore" }).status === 0) return describe;
  const reason = `needs \`${probe.join(" ")}\`; install it with: ${install}`;
  if (process.env.TOOLCAST_NO_SKIPS) throw new Error(`This test ${reason}`);
  return (name, body) => {
    process.stderr.write(`Skipped "${name}": ${reason}\n`);
    describe.skip(name, body);
  };
}

export const describeWithR = (...packages) =>
  describeWith(
    ["Rscript", "-e", `stopifnot(${["jsonlite", ...packages].map(isInstalled).join(", ")})`],
    `sudo apt-get install r-base-core ${["jsonlite", ...packages].map((name) => `r-cran-${name}`).join(" ")}`,
  );

const isInstalled = (name) => `nzchar(system.file(package = "${name}"))`;
