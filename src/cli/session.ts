import { createRequire } from 'node:module';
import type { SingleBar } from 'cli-progress';
import { printable } from '../base/printable.ts';
import type { Dataset } from '../data/dataset.ts';
import { guessesOf } from '../data/schema/schema.ts';
import { isTable } from '../data/table.ts';
import type { AsyncPredictOptions } from '../model/model.ts';
import type { Progress, TrainOptions } from '../model/options.ts';
import { writeStdout } from '../node/output/stdout.ts';
import type { CommonFlags } from './flags.ts';
import { asFlags } from './wording.ts';

export const interruption: AbortController = new AbortController();

const CHECK_FAILED = 3;

/** Quicker work needs no bar. */
const BAR_DELAY_MILLISECONDS = 300;

/** A service manager's SIGTERM and a closed terminal's SIGHUP then stop the command as gently as Ctrl-C does. */
export function stopGently(): void {
  for (const signal of ['SIGTERM', 'SIGHUP'] as const) process.once(signal, () => interruption.abort(signal));
}

/** One command's dealings with the terminal: the result on stdout, and all else on stderr. */
export class Session {
  readonly warnings: string[] = [];
  readonly notices: string[] = [];
  /** Whether the command prints a table of the columns, which stands for the notices of what they were taken for. */
  showsSchema = false;
  readonly #flags: CommonFlags;
  #bar: SingleBar | undefined;

  constructor(flags: CommonFlags) {
    this.#flags = flags;
  }

  get options(): TrainOptions & AsyncPredictOptions {
    const { threads, seed, memory, engine } = this.#flags;
    const onProgress = process.stderr.isTTY ? (progress: Progress) => this.#show(progress) : undefined;
    return {
      threads,
      seed,
      memory,
      engine,
      signal: interruption.signal,
      onProgress,
      onNotice: (text) => this.note([text]),
    };
  }

  note(texts: readonly string[]): void {
    this.#tell('note', texts, this.notices);
  }

  /** Tells what reading decided. */
  noteReading({ x, notices }: Dataset): void {
    // A wrong label is worth stopping a long fit for, so that guess is told at once.
    const shown = this.showsSchema && isTable(x) ? x.schema?.filter(({ role }) => role !== 'label') : [];
    this.notices.push(...guessesOf(shown).map(asFlags));
    this.note(notices);
  }

  warn(texts: readonly string[]): void {
    this.#tell('warning', texts, this.warnings);
  }

  /** For what is happening now, and is no part of the result. */
  status(text: string): void {
    this.clearBar();
    console.error(printable(asFlags(text)));
  }

  /** Prints the JSON or the text, whichever was asked for. */
  finish(json: object, lines: () => string[]): Promise<void> {
    const { warnings, notices } = this;
    this.clearBar();
    return writeStdout(
      `${printable(this.#flags.json ? JSON.stringify({ ...json, warnings, notices }) : lines().join('\n'))}\n`,
    );
  }

  /** For --check: the result stands, and the exit status tells a script that it failed. */
  failCheck(): void {
    process.exitCode = CHECK_FAILED;
  }

  clearBar(): void {
    this.#bar?.stop();
    this.#bar = undefined;
  }

  #tell(kind: string, texts: readonly string[], told: string[]): void {
    for (const text of texts.map(asFlags)) {
      if (told.includes(text)) continue;
      this.clearBar();
      told.push(text);
      console.error(`${kind}: ${printable(text)}`);
    }
  }

  #show({ stage, fraction, gap }: Progress): void {
    if (!this.#bar) {
      if (performance.now() < BAR_DELAY_MILLISECONDS) return;
      const { SingleBar, Presets }: typeof import('cli-progress') = createRequire(import.meta.url)('cli-progress');
      const format = '{stage} {bar} {percentage}% {duration_formatted} {gap}';
      this.#bar = new SingleBar({ format, clearOnComplete: true, barsize: 30, linewrap: true }, Presets.shades_classic);
      this.#bar.start(1, fraction, { stage, gap: '' });
    }
    this.#bar.update(fraction, { stage, gap: gap === undefined ? '' : `gap ${gap.toExponential(1)}` });
  }
}

export async function withSession(flags: CommonFlags, run: (session: Session) => Promise<void>): Promise<void> {
  const session = new Session(flags);
  try {
    await run(session);
  } finally {
    session.clearBar();
  }
}
