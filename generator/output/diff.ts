import { createTwoFilesPatch, FILE_HEADERS_ONLY } from "diff";

/** A unified diff. Finding one takes time by the square of its size, so a huge one is only announced. */
export function unifiedDiff(name: string, before: string, after: string): string {
  const options = { maxEditLength: 2000, context: 3, headerOptions: FILE_HEADERS_ONLY };
  const patch = createTwoFilesPatch(name, name, before, after, undefined, undefined, options);
  return patch?.trimEnd() ?? "(more than 2000 lines differ)";
}
