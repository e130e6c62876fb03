import type { NamedSet } from '../data/named/named-set.ts';
import type { ResultOf, Task, TaskData } from '../selection/task.ts';
import type { Claim, Judgement } from './claims.ts';

/** What a user may change in a study's protocol. A study refuses those that it does not list. */
export interface StudySettings {
  /** How many random splits or trials. */
  repeats?: number;
  epochs?: number;
  /** Train each net until its validation error has had no new low for this many epochs. */
  patience?: number;
  /** The most training rows to take from each set. */
  rows?: number;
  /** Only these of the paper's data sets. */
  sets?: string[];
  /** The paper's whole protocol, where the default is smaller. */
  full?: boolean;
  /** Only these of the paper's networks. */
  nets?: string[];
  /** Only these losses, beside softmax and Halfway. */
  losses?: string[];
  /** Where networks train. */
  engine?: string;
}

export interface StudyContext extends StudySettings {
  /** A few seconds' worth that takes every path, for CI. */
  quick: boolean;
  seed: number;
  /** Whether the sets are the user's own, so that the paper's numbers do not apply. */
  ownData: boolean;
  /** The user's own sets if any were given, else those of `names` that can be had. It records the rest as skipped. */
  load(names: readonly string[]): Promise<NamedSet[]>;
  /** Runs the tasks that no earlier run has finished, recording each as it ends, and gives all results in order. */
  run<Given extends Task>(stage: string, datasets: TaskData[], tasks: Given[]): Promise<ResultOf<Given>[]>;
  /** For fits that did not converge, and the like. */
  warn(message: string): void;
}

/** Plain JSON. */
export interface StudyOutcome<Findings = unknown> {
  /** Sizes, grids and tolerances: with the seed and the data, all that the result depends on. */
  protocol: Record<string, unknown>;
  claims: Judgement[];
  findings: Findings;
  /** Whether there were too few splits to judge any claim by. */
  isTooSmall?: boolean;
}

/** An experiment: lists of independent, seeded tasks, and a fold over their results. */
export interface Study<Findings = unknown> {
  settings: readonly (keyof StudySettings)[];
  run(context: StudyContext): Promise<StudyOutcome<Findings>>;
}

/** What `reproduce` returns and stores as result.json. */
export interface Reproduction<Findings = unknown> extends Omit<StudyOutcome<Findings>, 'isTooSmall'> {
  claims: Claim[];
  format: 'marginkit-reproduction';
  formatVersion: 1;
  name: string;
  seed: number;
  quick: boolean;
  ownData: boolean;
  /** The checksum is of the rows and labels as read, not of the file. */
  data: { name: string; rows: number; columns: number; sha256: string }[];
  skipped: { name: string; reason: string }[];
  warnings: string[];
  run: {
    /** The engines, and the versions of marginkit, that computed the results: several if the run was resumed by another. */
    engine: string;
    versions?: string[];
    threads: number;
    tasks: number;
    resumedTasks: number;
    /** Summed over all tasks, those of earlier runs included; `seconds` is this run's own. */
    taskSeconds: number;
    seconds: number;
    /** A checksum of each file that was drawn from this result, by name. */
    files?: Record<string, string>;
  };
}
