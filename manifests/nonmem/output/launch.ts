import { decode, findFile, readBytes } from "../files.js";
import { translationError } from "./verdict.js";

const MOST_QUOTED_BYTES = 2000;

/** nmfe sends what the compiler says to a file of the compiler's name. */
function compilerMessages(runFolder: string): string {
  for (const name of ["gfortran.txt", "ifort.txt", "ifx.txt"]) {
    const file = findFile(runFolder, name);
    if (file?.size) return ` ${name} starts with:\n${decode(readBytes(file, 0, MOST_QUOTED_BYTES)).trim()}`;
  }
  return "";
}

/**
 * How far nmfe got, from the fixed names that it leaves behind. They say something only about a
 * run that has ended in a folder of its own.
 */
export function launchFailure(runFolder: string): string {
  const messages = findFile(runFolder, "FMSG");
  const refusal = messages && translationError(decode(readBytes(messages, 0, 1 << 20)));
  if (refusal) return refusal;
  if (!findFile(runFolder, "FDATA"))
    return "NM-TRAN never started: there is no FDATA. Check NMFE and its options. If NMFE is a wrapper or a copy, add NONMEM's folder to `reads`.";
  if (!findFile(runFolder, "FREPORT"))
    return "NM-TRAN failed: there is no FREPORT. See FMSG in the run's folder.";
  if (!findFile(runFolder, "nonmem")) {
    return `The model did not compile: there is no nonmem program. Check the Fortran compiler and any Fortran in the model.${compilerMessages(runFolder)}`;
  }
  return "NONMEM was built, but ended without writing any output.";
}
