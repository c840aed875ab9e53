import { spawn } from "node:child_process";
import {
  appendFileSync,
  closeSync,
  existsSync,
  mkdtempSync,
  openSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { codeOf } from "../../errors.js";
import { basicEnvironment } from "../environment.js";
import { makePrivateFolder, namesIn, unlessDiskFull } from "../files.js";
import { DamagedJobError, JobFolder } from "../folder.js";
import { isAlive } from "../liveness.js";
import { type Executor, runnerCommand, type Sighting, withRunnerOutput } from "./executor.js";

// A waiting job is a ticket: a folder waiting/ID.SLOTS that holds one file named ID. Renaming it to
// slots/N takes it off the queue and takes that slot in one step, which fails if the slot holds a
// file. So servers and runners share the queue with no lock that a killed process could leave behind.

const START_AGAIN_MS = 5000;
const MOST_STARTS = 12;
const ADVANCE_EVERY_MS = 500;

const lastAdvance = new Map<string, number>();

export const local: Executor = {
  async submit(job): Promise<undefined> {
    addTicket(job);
    advance(job.stateDir);
  },

  async inspect(job): Promise<Sighting> {
    if (Date.now() - (lastAdvance.get(job.stateDir) ?? 0) > ADVANCE_EVERY_MS) advance(job.stateDir);
    if (job.has("started")) {
      if (hasLiveRunner(job)) return {};
      const reason = "Its process ended without a result, as after a kill or a restart of the machine.";
      return { ending: withRunnerOutput(job, "lost", reason) };
    }
    if (existsSync(ticketOf(job)))
      return { waitsFor: `It waits for its turn: at most ${job.record.slots} run at once.` };
    if (!slotFiles(job.stateDir).some(({ id }) => id === job.id)) unlessDiskFull(() => addTicket(job));
    return { waitsFor: "It is about to start." };
  },

  advance,
};

const ticketOf = (job: JobFolder): string => join(job.stateDir, "waiting", `${job.id}.${job.record.slots}`);

function addTicket(job: JobFolder): void {
  for (const name of ["waiting", "slots"]) makePrivateFolder(join(job.stateDir, name));
  const draft = mkdtempSync(job.file("ticket-"));
  writeFileSync(join(draft, job.id), "", { mode: 0o600 });
  if (move(draft, ticketOf(job)) !== "moved") rmSync(draft, { recursive: true });
}

function advance(stateDir: string): void {
  lastAdvance.set(stateDir, Date.now());
  const taken = new Set<number>();
  for (const { slot, id } of slotFiles(stateDir)) if (tend(stateDir, slot, id)) taken.add(slot);
  for (const ticket of namesIn(join(stateDir, "waiting"))) {
    const [id = "", slots] = ticket.split(".");
    // From the top, which leaves the low slots to the tools that may use only those.
    for (let slot = Number(slots) - 1; slot >= 0; slot--) {
      if (taken.has(slot)) continue;
      const outcome = move(join(stateDir, "waiting", ticket), join(stateDir, "slots", String(slot)));
      if (outcome === "occupied" || (outcome === "moved" && tend(stateDir, slot, id))) taken.add(slot);
      if (outcome !== "occupied") break;
    }
  }
}

function slotFiles(stateDir: string): { slot: number; id: string }[] {
  return namesIn(join(stateDir, "slots"))
    .filter((slot) => /^\d+$/.test(slot))
    .flatMap((slot) => namesIn(join(stateDir, "slots", slot)).map((id) => ({ slot: Number(slot), id })));
}

function move(from: string, to: string): "moved" | "gone" | "occupied" {
  try {
    renameSync(from, to);
    return "moved";
  } catch (error) {
    if (codeOf(error) === "ENOENT") return "gone";
    if (codeOf(error) === "ENOTEMPTY" || codeOf(error) === "EEXIST") return "occupied";
    throw error;
  }
}

/** Frees the slot of a job that is over, or sees to it that the job starts. Says whether the slot is in use. */
function tend(stateDir: string, slot: number, id: string): boolean {
  const job = new JobFolder(stateDir, id);
  const file = join(stateDir, "slots", String(slot), id);
  try {
    if (!job.has("ended") && (job.has("started") ? hasLiveRunner(job) : start(job, file))) return true;
  } catch (error) {
    // A folder that is damaged or has just been removed must not hold up the other jobs.
    if (!(error instanceof DamagedJobError) && codeOf(error) !== "ENOENT") throw error;
  }
  rmSync(file, { force: true, recursive: true });
  return false;
}

function hasLiveRunner(job: JobFolder): boolean {
  return isAlive(job.require("started").runner, statSync(job.file("started.json")).mtimeMs);
}

/** Whoever took the slot may have died before it started the runner. The slot's file counts the tries. */
function start(job: JobFolder, slotFile: string): boolean {
  // A runner could do nothing with a damaged record.
  job.require("job");
  const { size: tries, mtimeMs } = statSync(slotFile);
  if (job.isMarked("disk-full") && Date.now() - statSync(job.file("disk-full")).mtimeMs < START_AGAIN_MS)
    return true;
  if (tries > 0 && Date.now() - mtimeMs < START_AGAIN_MS) return true;
  if (tries >= MOST_STARTS) {
    job.end(withRunnerOutput(job, "failed", "Its runner could not be started."));
    return false;
  }
  unlessDiskFull(() => {
    appendFileSync(slotFile, ".");
    spawnRunner(job);
  });
  return true;
}

// In the background of a shell that leaves at once, so that a host that ends the server's process tree spares
// the job. If the runner is killed, a second one finds the job claimed and only moves the queue on.
function spawnRunner(job: JobFolder): void {
  const output = openSync(job.file("runner.log"), "a", 0o600);
  const shell = spawn("/bin/sh", ["-c", '("$@" || "$@") &', "sh", ...runnerCommand(job)], {
    cwd: "/",
    env: basicEnvironment(),
    detached: true,
    stdio: ["ignore", output, output],
  });
  // A start that failed is tried again like any other that came to nothing.
  shell.on("error", () => {}).unref();
  closeSync(output);
}
