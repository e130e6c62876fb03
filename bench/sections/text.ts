import { readFileSync, statSync } from 'node:fs';
import { loadModel } from '../../src/interchange/load.ts';
import { readModel } from '../../src/node/model-files.ts';
import { filesOf, messagesOf, saved, TEXT_SETS } from '../messages.ts';
import { hasPython, median, PYTHON, PYTHON_ENV, run, scratch } from '../processes.ts';
import { type Engine, engines, marginkit } from '../programs.ts';
import * as show from '../table.ts';

/** The median of several, in a process that has loaded a model before. */
async function millisecondsToLoad(modelPath: string): Promise<number> {
  const [bytes, times] = [readFileSync(modelPath), [] as number[]];
  while (times.length < 5) {
    const start = performance.now();
    await loadModel(bytes);
    times.push(performance.now() - start);
  }
  return times.sort((a, b) => a - b)[2];
}

async function millisecondsForOne(modelPath: string, testPath: string): Promise<number> {
  const model = await readModel(modelPath);
  const times = (await messagesOf(testPath)).slice(0, 500).map(([text]) => {
    const start = performance.now();
    model.predict([text]);
    return performance.now() - start;
  });
  return times.sort((a, b) => a - b)[times.length >> 1];
}

/** Each message joins the halves of two of one class, so that more of them bring new n-grams too. */
function recombined(messages: string[][], times: number): string[][] {
  const sorted = messages.toSorted(([, a], [, b]) => a.localeCompare(b));
  return Array.from({ length: times * sorted.length }, (_, at) => {
    const [text, label] = sorted[at % sorted.length];
    const [other] = sorted[(at + 1 + Math.floor(at / sorted.length)) % sorted.length];
    return [text.slice(0, text.length >> 1) + other.slice(other.length >> 1), label];
  });
}

export async function benchText(): Promise<void> {
  if (!hasPython('scikit-learn', 'sklearn')) return;
  const engine = engines().at(-1) as Engine;
  const model = scratch('text.model');
  const row = show.startTable('Text, from the file to the model', [
    'Set',
    'Accuracy',
    'scikit-learn',
    's',
    'scikit-learn s',
    'Ratio',
    'Model MB',
    'Loading, ms',
    'One message, ms',
  ]);
  for (const name of TEXT_SETS) {
    const [training, test] = await filesOf(name);
    const peer = median(() =>
      JSON.parse(run([PYTHON, 'bench/peers/text.py', training, test], { env: PYTHON_ENV }).stdout),
    );
    const ours = median(() => {
      const result = JSON.parse(marginkit(engine, ['train', training, '--test', test, '--out', model]).stdout);
      return { accuracy: result.test.accuracy, seconds: result.seconds.read + result.seconds.train };
    });
    const sizes = [
      statSync(model).size / 1e6,
      await millisecondsToLoad(model),
      await millisecondsForOne(model, test),
    ].map((size) => size.toFixed(2));
    row(
      name,
      ...[ours, peer].map(({ accuracy }) => show.percent(accuracy)),
      ...[ours, peer].map(({ seconds }) => show.seconds(seconds)),
      (peer.seconds / ours.seconds).toFixed(1),
      ...sizes,
    );
  }
  const growth = show.startTable('More text, whole process', ['Messages', 's', 'MB']);
  const messages = await messagesOf((await filesOf('trec6'))[0]);
  for (const times of [2, 20]) {
    const { seconds, megabytes } = marginkit(engine, ['train', saved('more.csv', recombined(messages, times))]);
    growth(times * messages.length, show.seconds(seconds), megabytes?.toFixed(0) ?? '');
  }
}
