/** An R value as it travels, in both directions. decode.R and encode.R are the other end. */
export type RValue = RVector | RList | RFrame | { type: "null" } | { type: "plot" } | ROpaque;

export type Atom = string | number | boolean | null;

export interface RVector {
  type: "logical" | "integer" | "double" | "character" | "integer64";
  /** Null is NA. A double that is not finite, and any integer64, is a string. */
  values: Atom[];
  names?: string[];
  /** Marked with `I()`: an array even with one element. */
  isArray?: boolean;
  unit?: string;
  /** A class that may give the numbers another meaning. */
  lostClass?: string;
}

export interface RList {
  type: "list";
  values: RValue[];
  names?: string[];
  /** It holds the rows of a matrix. */
  isMatrix?: boolean;
}

export interface RFrame {
  type: "frame";
  /** The columns. */
  values: RValue[];
  names?: string[];
  rows: number;
  hasRowNames?: boolean;
}

/** What has no JSON form, such as a function or a fitted model. */
export interface ROpaque {
  type: "opaque";
  class: string;
}
