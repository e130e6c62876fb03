import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { blobs, type Rows, toLibsvm } from '../support/data.ts';
import { temporaryFolder } from '../support/folder.ts';
import { lacks } from '../support/programs.ts';

/** Debian's libsvm-tools and liblinear-tools. */
export const lacksPrograms = ['svm-predict', 'liblinear-predict'].some((name) => lacks(name));

export const run = (name: string, ...args: string[]) => execFileSync(name, args, { encoding: 'utf8', stdio: 'pipe' });

/** The classes a, b, c… become 1, 2, 3…, as in `toLibsvm`. */
export const numbered = ({ x, y }: Rows) => ({ x, y: y.map((label) => label.charCodeAt(0) - 96) });

/** Rows whose classes first appear out of order. */
export function shuffledBlobs(rows: number, classes: number, options = {}): Rows {
  const { x, y } = blobs(rows, classes, options);
  return { x, y: y.map((label) => 'cadb'['abcd'.indexOf(label)]) };
}

export function programFolder() {
  const folder = temporaryFolder();
  return {
    ...folder,
    writeRows: (name: string, rows: Rows, firstIndex = 1) => folder.write(name, toLibsvm(rows, firstIndex)),
    /** Labels, and under -b 1 probabilities in the order of the sorted labels. */
    predictWith(program: string, data: string, model: string, probability = false) {
      run(program, '-b', probability ? '1' : '0', data, model, folder.path('predicted'));
      const lines = readFileSync(folder.path('predicted'), 'utf8').trim().split('\n');
      const table = lines.map((line) => line.trim().split(' ').map(Number));
      const order = probability ? table.shift().slice(1) : [];
      const sorted = order.toSorted((a, b) => a - b);
      return {
        labels: table.map(([label]) => label),
        probabilities: table.map((line) => sorted.map((label) => line[1 + order.indexOf(label)])),
      };
    },
  };
}

/** Each row's dot products with the training rows, as an array and in LIBSVM's form. */
export function precomputed(rows: Rows, training: Rows) {
  const x = rows.x.map((a) => training.x.map((b) => a.reduce((total, value, j) => total + value * b[j], 0)));
  const lines = numbered(rows).y.map(
    (label, i) => `${label} 0:${i + 1} ${x[i].map((k, j) => `${j + 1}:${k}`).join(' ')}\n`,
  );
  return { data: { x, y: numbered(rows).y }, x, text: lines.join('') };
}
