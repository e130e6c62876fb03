import { appendFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { uniformFloat64 } from 'pure-rand/distribution/uniformFloat64';
import { xoroshiro128plus } from 'pure-rand/generator/xoroshiro128plus';
import { hasPython, median, PYTHON, PYTHON_ENV, type Run, run, scratch } from '../processes.ts';
import { engines, marginkit } from '../programs.ts';
import * as show from '../table.ts';

const generator = xoroshiro128plus(1);
const random = (): number => uniformFloat64(generator);
const whole = (count: number): number => Math.floor(count * random());

type Cells = (() => string | number)[];

const times = (count: number, cell: Cells[number]): Cells => Array(count).fill(cell);

/** The label is one more column. */
const TABLES: Record<string, Cells> = {
  'Four decimals': times(19, () => (4 * random() - 2).toFixed(4)),
  'All 17 digits': times(19, () => 4 * random() - 2),
  'Numbers, gaps, categories and a date': [
    ...times(7, () => (1000 * random()).toFixed(2)),
    ...times(4, () => whole(500)),
    ...times(2, () => (random() < 0.1 ? 'NA' : random().toFixed(3))),
    ...times(3, () => `kind ${whole(12)}`),
    () => `"Town ${whole(2000)}, North"`,
    () => (random() < 0.5 ? 'True' : 'False'),
    () => `2024-0${1 + whole(9)}-${10 + whole(18)}`,
  ],
};

function writeTable(cells: Cells, rows: number): string {
  const path = scratch('reading.csv');
  writeFileSync(path, `${cells.map((_, at) => `f${at}`)},label\n`);
  const line = (): string => `${cells.map((cell) => cell())},${random() < 0.5 ? 'yes' : 'no'}\n`;
  for (let done = 0; done < rows; done += 50_000) appendFileSync(path, Array.from({ length: 50_000 }, line).join(''));
  return path;
}

const READ = `import { readData } from 'marginkit/node';
const start = performance.now();
await readData(process.argv[1]);
console.log(JSON.stringify({ seconds: (performance.now() - start) / 1000 }));`;

/** With the seconds that the process reports, which leave out its start and its imports. */
const inside = (command: unknown[]): Run =>
  median(() => {
    const result = run(command, { env: PYTHON_ENV });
    return { ...result, seconds: JSON.parse(result.stdout).seconds };
  });

export function benchReading(): void {
  const hasPandas = hasPython('pandas', 'pandas');
  const row = show.startTable('Reading a CSV of a million rows and 20 columns, with its schema', [
    ...['Cells', 'File MB', 'marginkit s', 'pandas s', "Time over pandas'", 'marginkit MB', 'pandas MB'],
  ]);
  for (const [name, cells] of Object.entries(TABLES)) {
    const path = writeTable(cells, 1e6);
    const ours = inside([process.execPath, '--input-type=module', '--eval', READ, path]);
    const peer = hasPandas ? inside([PYTHON, 'bench/peers/read_csv.py', path]) : undefined;
    const size = show.whole(statSync(path).size / 2 ** 20);
    const seconds = [ours.seconds, peer?.seconds];
    row(
      name,
      size,
      ...seconds.map(show.seconds),
      show.ratio(seconds[0], seconds[1]),
      show.whole(ours.megabytes),
      show.whole(peer?.megabytes),
    );
    rmSync(path);
  }
  const towns = show.startTable('A linear SVM on 100,000 rows of five numbers and a town, whole process', [
    'Towns',
    'Peak MB',
  ]);
  for (const count of [20, 2000]) {
    const path = writeTable([...times(5, () => random().toFixed(4)), () => `Town${whole(count)}`], 1e5);
    const { megabytes } = marginkit(engines().at(-1) ?? 'wasm', [
      'train',
      path,
      '--model',
      'svm',
      '--kernel',
      'linear',
    ]);
    towns(count, show.whole(megabytes));
  }
}
