/** A zod schema, as far as it is used. The published types reach this file, and zod is bundled without its own. */
export interface Schema {
  safeParse(
    value: unknown,
  ): { success: true; data: unknown } | { success: false; error: { issues: { message: string }[] } };
}

/** One option of a model. Its check, its default, its flag and its line of help all come from here. */
export interface SpecOption {
  /** Its error message completes "expected …". */
  schema: Schema;
  /** What follows its flag; nothing for a switch. */
  takes?: 'number' | 'n' | 'name' | 'weights' | 'directions';
  /** For an option that goes with a function. */
  hasNoFlag?: true;
  help: string;
  default?: string | number | boolean | null;
  /** In words, a default that depends on the data or on other options. */
  otherwise?: string;
}

export type OptionTable = Readonly<Record<string, SpecOption>>;
