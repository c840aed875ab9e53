/**
 * `breaking`: a call that worked may fail, or a caller may miss what it reads. `widening`: something
 * may be done or seen that could not before. `unjudged`: a change that may be breaking.
 * `note`: none of these.
 */
export type FindingKind = "breaking" | "widening" | "unjudged" | "note";

export interface Finding {
  kind: FindingKind;
  /** Such as `tool nca` or `root data`. */
  subject: string;
  message: string;
}

/** Records a finding about one subject. */
export type Report = (kind: FindingKind, message: string) => void;

export function added<T>(before: readonly T[], after: readonly T[]): T[] {
  return [...new Set(after)].filter((item) => !before.includes(item));
}

export function wasAndIs(before: unknown, after: unknown): string {
  const show = (value: unknown): string => (value === undefined ? "not set" : JSON.stringify(value));
  return `was ${show(before)}, and is now ${show(after)}`;
}
