/** The `input` of the group whose values have offsets, which is none of the model's columns. */
export const GROUP_INPUT = -1;

/** One of the user's columns, or one entry of the vector that it becomes. */
export interface Source {
  input: number;
  entry?: number;
}

/** A row's score is the baseline plus each source's gain. */
export interface Contributions {
  baseline: number;
  sources: readonly Source[];
  gains: Float64Array;
  /** Whether only their sum is exact. */
  isEstimate?: boolean;
}
