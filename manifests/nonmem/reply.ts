/** A tool's output, with the two fields that the runtime takes from it. */
export type Reply<Output> = Output & {
  warnings: string[];
  /** When the run's output was last written. Absent where there is none. */
  as_of?: string;
};
