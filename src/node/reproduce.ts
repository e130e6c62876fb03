import { join } from 'node:path';
import { InputError, optionError } from '../base/errors.ts';
import { describeValue, optionName } from '../base/messages.ts';
import { threadCount } from '../compute/pool.ts';
import type { NamedSet } from '../data/named/named-set.ts';
import { stated } from '../experiments/claims.ts';
import { STUDIES } from '../experiments/studies.ts';
import type { Reproduction, StudyContext, StudySettings } from '../experiments/study.ts';
import { checkSeed } from '../families/train.ts';
import type { PredictOptions } from '../model/model.ts';
import type { TrainOptions } from '../model/options.ts';
import type { TaskRunner } from '../selection/runner.ts';
import type { ResultOf, Task, TaskData } from '../selection/task.ts';
import { dataPositions } from '../selection/task.ts';
import { checksumOf, dataChecksum } from './checksum.ts';
import { Journal, type JournalEntry } from './journal.ts';
import { loadNamedSet } from './named-sets/load.ts';
import { UnavailableError } from './named-sets/unavailable.ts';
import { ResultFolder } from './output/result-folder.ts';
import type { WritePolicy } from './output/write.ts';
import { engineTitle, taskEngine } from './task-engine.ts';
import { exactVersion } from './version.ts';

export interface ReproduceOptions extends TrainOptions, PredictOptions {
  out: string;
  policy?: WritePolicy;
  /** Words the advice in the report, as the caller names its options. */
  word?(message: string): string;
  /** A local copy of the paper's data sets. */
  data?: string;
  /** The user's sets, in place of the paper's. */
  own?: NamedSet[];
  quick?: boolean;
  settings: StudySettings;
}

/** The data sets of one run, and the record of them. */
class Shelf {
  readonly used: Map<string, Reproduction['data'][number]> = new Map();
  readonly skipped: Map<string, string> = new Map();
  readonly #options: ReproduceOptions;

  constructor(options: ReproduceOptions) {
    this.#options = options;
  }

  async load(names: readonly string[]): Promise<NamedSet[]> {
    const sets = this.#options.own ?? (await this.#published(names));
    for (const { name, train, test } of sets) {
      for (const [title, data] of Object.entries({ [name]: train, [`${name}, test`]: test })) {
        if (!data) continue;
        const [rows, columns] = data.x.shape;
        this.used.set(title, { name: title, rows, columns, sha256: dataChecksum(data) });
      }
    }
    return sets;
  }

  async #published(names: readonly string[]): Promise<NamedSet[]> {
    const { settings, data, signal, onNotice } = this.#options;
    const wanted = names.filter((name) => settings.sets?.includes(name) ?? true);
    const sets: NamedSet[] = [];
    for (const name of wanted) {
      try {
        sets.push(await loadNamedSet(name, { data, signal, onNotice }));
      } catch (error) {
        if (!(error instanceof UnavailableError)) throw error;
        this.skipped.set(name, error.message);
        onNotice?.(`Skipped ${name}: ${error.message}`);
      }
    }
    if (this.used.size === 0) {
      const unknown = settings.sets?.find((name) => !names.includes(name));
      if (unknown !== undefined) {
        throw optionError(`\`sets\`: expected some of ${names.join(', ')} but found ${describeValue(unknown)}.`);
      }
      if (sets.length === 0) {
        throw new InputError(
          'None of the data sets could be had. Give a local copy with `data` DIR, or your own files.',
        );
      }
    }
    return sets;
  }
}

/** A task's name in the journal: it stands for the data by content, so it holds wherever the run is resumed. */
function keysOf(datasets: TaskData[], tasks: Task[]): string[] {
  const checksums = datasets.map(({ data }) => dataChecksum(data));
  return tasks.map((task) => {
    const [dataset, testDataset] = dataPositions(task).map((position) => checksums[position]);
    return checksumOf({ ...task, dataset, testDataset }).slice(0, 32);
  });
}

/** Runs a study, or what an earlier run in the same folder left of it, and writes its results there. */
export async function reproduce(runTasks: TaskRunner, name: string, options: ReproduceOptions): Promise<Reproduction> {
  const { out, own, settings, quick = false } = options;
  const study = await STUDIES[name].study();
  for (const [key, value] of Object.entries(settings)) {
    if (value === undefined || study.settings.includes(key as keyof StudySettings)) continue;
    throw new InputError(`${name} takes no ${optionName(key)}. It takes ${study.settings.map(optionName).join(', ')}.`);
  }
  const seed = checkSeed(options.seed);
  const start = performance.now();
  const folder = new ResultFolder(out, options.policy);
  await folder.prepare({
    name,
    data: own?.flatMap(({ train, test }) => (test ? [train, test] : train)).map(dataChecksum),
  });
  const journal = await Journal.open(join(out, 'journal.jsonl'), options.policy);
  const shelf = new Shelf(options);
  const warnings = new Set<string>();
  const entries: JournalEntry[] = [];
  let resumedTasks = 0;

  const context: StudyContext = {
    ...settings,
    quick,
    seed,
    ownData: own !== undefined,
    load: (names) => shelf.load(names),
    warn: (message) => void warnings.add(message),
    async run<Given extends Task>(stage: string, datasets: TaskData[], tasks: Given[]): Promise<ResultOf<Given>[]> {
      const keys = keysOf(datasets, tasks);
      const open = [...keys.keys()].filter((at) => !journal.get(keys[at]));
      const distinct = [...new Map(open.map((at) => [keys[at], tasks[at]]))];
      resumedTasks += tasks.length - open.length;
      const waiting = distinct.map(([, task]) => task);
      const maker = { version: exactVersion(), engine: engineTitle(await taskEngine(waiting, options.engine)) };
      const onResult = (at: number, result: unknown, seconds: number): void =>
        journal.add({ key: distinct[at][0], ...maker, seconds: Number(seconds.toFixed(3)), result });
      await runTasks(stage, datasets, waiting, { ...options, onResult });
      for (const key of new Set(keys)) entries.push(journal.get(key) as JournalEntry);
      return keys.map((key) => journal.get(key)?.result as ResultOf<Given>);
    },
  };
  const { isTooSmall, ...outcome } = await study.run(context);
  const { word = (message: string) => message } = options;
  const result: Reproduction = {
    format: 'marginkit-reproduction',
    formatVersion: 1,
    name,
    seed,
    quick,
    ownData: context.ownData,
    data: [...shelf.used.values()],
    skipped: Array.from(shelf.skipped, ([set, reason]) => ({ name: set, reason: word(reason) })),
    warnings: [...warnings].map(word),
    run: {
      engine: [...new Set(entries.map((entry) => entry.engine))].join(' and '),
      versions: [...new Set(entries.map((entry) => entry.version))].sort(),
      threads: threadCount(options.threads),
      tasks: entries.length,
      resumedTasks: Math.min(resumedTasks, entries.length),
      taskSeconds: entries.reduce((total, { seconds }) => total + seconds, 0),
      seconds: (performance.now() - start) / 1000,
    },
    ...outcome,
    claims: outcome.claims.map((claim) => stated(claim, quick || isTooSmall)),
  };
  return folder.write(result);
}
