import { type FoundFile, findFile, locate } from "../files.js";
import {
  type FileReference,
  fileReferences,
  placeOf,
  pointsOutside,
  referencesInCode,
} from "./file-references.js";
import { includeOn, type Model, pathFrom } from "./model.js";

export interface ResolvedInputs {
  found: (FileReference & { file: FoundFile })[];
  /** Each is a reason why the model cannot run. */
  errors: string[];
  warnings: string[];
}

/** NM-TRAN knows these files by their name, and NONMEM's installation has a copy. */
export const isReservedInclude = (name: string): boolean => /^nonmem_reserved\w*$/i.test(name);

/** Looks for every file that the model reads. */
export function resolveInputs(root: string, model: Model): ResolvedInputs {
  const result: ResolvedInputs = { found: [], errors: [], warnings: [] };
  const references = fileReferences(model);
  for (const reference of references.filter(({ role }) => role === "input")) {
    const file = locate(root, pathFrom(model.directory, reference.path));
    const subject = `${placeOf(reference.token)}: the ${reference.record} file ${reference.token.text}`;
    if (typeof file !== "string") {
      result.found.push({ ...reference, file });
    } else if (file === "does not exist" && isReservedInclude(reference.path)) {
      result.warnings.push(
        `${subject} is not beside the model. If NM-TRAN misses it, copy it from NONMEM's util folder.`,
      );
    } else if (file === "lies outside the allowed folder") {
      result.errors.push(`${subject} lies outside the project folder. Copy it into the project.`);
    } else {
      result.errors.push(`${subject} ${file}. Its path starts at the control stream's folder.`);
    }
  }
  // The code finds what it would find beside the model. Fortran would open a missing file as an empty one.
  for (const reference of referencesInCode(model)) {
    const { path, token } = reference;
    if (references.some((other) => other.role === "output" && other.path === path)) continue;
    const file = findFile(root, pathFrom(model.directory, path));
    if (file) result.found.push({ ...reference, file });
    else if (pointsOutside(path))
      result.warnings.push(
        `${placeOf(token)}: the code opens ${token.text}, outside the run's folder. Use a plain file name.`,
      );
  }
  for (const line of model.includes.flatMap(({ content }) => content?.lines ?? [])) {
    const nested = includeOn(line);
    if (nested)
      result.errors.push(`${placeOf(nested.token)}: NM-TRAN allows no INCLUDE in an included file.`);
  }
  return result;
}
