import { join, resolve } from "node:path";
import { fillEnv, valuesOf } from "../bindings/values.js";
import { isInside } from "../confine.js";
import type { Host } from "../host.js";
import { resolveLocation, resolvePathSetting } from "../locations.js";
import { scratchParent } from "../scratch/folder.js";
import type { ToolSpec } from "../spec.js";
import { baseEnvironment, serverPath } from "./environment.js";
import { entriesOf, homeFolders, isCrowded, realPathOf } from "./grants/disk.js";
import { pythonLibraries, rLibraries } from "./grants/libraries.js";
import { installationsOf, installationsOn, requireProgram } from "./grants/programs.js";
import { homeSecrets, installationSecrets, projectSecrets, systemSecrets } from "./grants/secrets.js";
import { mayRead, settle, type View, type Wish } from "./rules.js";

/** All that a tool may do, as plain data. Each enforcer translates it. */
export interface Policy extends View {
  /** Folders that a command may start in, although it sees only a part of them. */
  workFolders: string[];
  network: boolean;
  /** The environment, before the scratch folder and the tool's own `env`. */
  env: Record<string, string>;
}

/** What a tool asks for at this moment. Only its scratch folder is still open. */
export interface Grants extends Pick<Policy, "network" | "env"> {
  wishes: Wish[];
  /** The folders of the manifest and of the file that defines the tool. */
  projects: string[];
  /** The program, then the interpreter in its `#!` line. */
  programFiles: string[];
}

const SYSTEM = [
  ...["/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/etc", "/nix/store", "/sys/devices/system/cpu"],
  ...["/var/cache/fontconfig", "/var/lib/texmf", "/var/lib/sss/mc"],
  ...(process.platform === "darwin"
    ? ["/System", "/Library", "/opt/homebrew", "/private/var/db/timezone"]
    : []),
];
// On many systems the first is a link into /run.
const NAMES_AND_CERTIFICATES = ["/etc/resolv.conf", "/etc/hosts", "/var/lib/ca-certificates"];
const MAX_LOOSE_FILES = 100;

/** The server's own files, which no tool may read. */
function privatePaths({ options }: Host): string[] {
  return [scratchParent(), options.auditLog].flatMap((path) => (path ? [resolve(path)] : []));
}

/** Looks at the disk and changes nothing. Throws where `program` is missing. */
export function grantsOf(host: Host, tool: ToolSpec, program?: string): Grants {
  const dirs = [resolveLocation(host.baseDir, tool.dir), host.baseDir];
  const projects = realPaths(dirs);
  const rootsNamed = (names: string[]): string[] => names.flatMap((name) => host.roots[name] ?? []);
  const named = rootsNamed(tool.roots);
  const reads = tool.reads.map((setting) => resolvePathSetting(host.baseDir, setting));
  const asked = realPaths([...named, ...reads]);
  const allRoots = realPaths(Object.values(host.roots));

  // An entry that holds an input is left out, so no caller can widen the policy.
  const toolEnv = fillEnv(tool.env, valuesOf({ host, tool, input: {} }, scratchParent));
  const path = toolEnv.PATH ?? serverPath();
  const files = program === undefined ? [] : requireProgram(tool, program, path);
  const programs = [
    ...installationsOn(path, projects),
    ...files.flatMap((file) => installationsOf(file, projects)),
  ];
  const [r, python] = [rLibraries(projects, toolEnv), pythonLibraries()];

  const isOpen = (folder: string): boolean => asked.some((outer) => isInside(outer, folder));
  const secrets = [
    ...projects.flatMap((folder) => (isCrowded(folder) ? [] : projectSecrets(folder, allRoots))),
    ...dirs
      .flatMap((folder) => shownOf(folder, tool))
      .flatMap((part) => (dirs.includes(part) ? [] : projectSecrets(part, allRoots))),
    ...projects.filter(isCrowded).filter(isOpen).flatMap(installationSecrets),
    ...[...new Set(programs)].filter((folder) => !projects.includes(folder)).flatMap(installationSecrets),
    ...homeFolders().filter(isOpen).flatMap(homeSecrets),
    ...systemSecrets(),
  ];
  const otherRoots = Object.entries(host.roots).map(
    ([name, folder]): Wish => ({ access: "hide", reason: `the root "${name}"`, paths: [folder] }),
  );
  const wishes: Wish[] = [
    { access: "hide", reason: "may hold secrets", paths: secrets },
    { access: "read", reason: "programs", paths: programs, isImplied: true },
    { access: "read", reason: "libraries", paths: [...r.folders, ...python.folders], isImplied: true },
    ...otherRoots,
    systemWish(tool.network),
    {
      access: "read",
      reason: "the manifest's folder",
      paths: dirs.flatMap((dir) => shownOf(dir, tool)),
      isImplied: true,
    },
    { access: "read", reason: "reads", paths: reads },
    ...tool.roots.map(
      (name): Wish => ({ access: "read", reason: `the root "${name}"`, paths: rootsNamed([name]) }),
    ),
    ...tool.writes.map(
      (name): Wish => ({ access: "write", reason: `the root "${name}"`, paths: rootsNamed([name]) }),
    ),
    { access: "hide", reason: "the server's own", paths: privatePaths(host) },
  ];
  const env = { ...baseEnvironment([...projects, ...asked]), ...r.env, ...python.env };
  return { wishes, projects, programFiles: files, network: tool.network, env };
}

export function policyOf({ wishes, projects, network, env }: Grants, scratch?: string): Policy {
  const own: Wish = { access: "write", reason: "the scratch folder", paths: scratch ? [scratch] : [] };
  const view = settle([...wishes, own]);
  return { ...view, workFolders: projects.filter((folder) => !mayRead(view, folder)), network, env };
}

/** The least that a program can run with. */
export function systemPolicy(): Policy {
  return policyOf({ wishes: [systemWish(false)], projects: [], programFiles: [], network: false, env: {} });
}

function systemWish(network: boolean): Wish {
  const paths = network ? [...SYSTEM, ...NAMES_AND_CERTIFICATES] : SYSTEM;
  return { access: "read", reason: "the system", paths, isImplied: true };
}

/** The manifest's folder; of a home folder or /tmp, only its loose files and what the binding mentions. */
function shownOf(dir: string, { binding }: ToolSpec): string[] {
  if (!isCrowded(realPathOf(dir) ?? dir)) return [dir];
  const text = JSON.stringify(binding);
  const isMentioned = (name: string): boolean =>
    ['"', '"./', "}}/", "=", " "].some((before) =>
      ['"', "/", " "].some((after) => text.includes(before + name + after)),
    );
  const entries = entriesOf(dir).filter(({ name }) => !name.startsWith("."));
  const hasFewFiles = entries.filter((entry) => entry.isFile()).length <= MAX_LOOSE_FILES;
  return entries
    .filter((entry) => (hasFewFiles && entry.isFile()) || isMentioned(entry.name))
    .map(({ name }) => join(dir, name));
}

function realPaths(paths: string[]): string[] {
  return [...new Set(paths.flatMap((path) => realPathOf(path) ?? []))];
}
