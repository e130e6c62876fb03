// Writes test/fixtures/releases/VERSION from the built package: a file of each kind that users store, and its answers.
import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { train } from '../dist/index.js';
import { checkpointFile, saveModel } from '../dist/node.js';
import { root } from './routine-sources.js';

const { version } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));
const folder = join(root, 'test/fixtures/releases', version);

const wobble = (row, column) => Number(Math.sin(17 * row + 5 * column ** 2).toFixed(2));
const range = (length, from = 0) => Array.from({ length }, (_, at) => from + at);
const recordOf = (row) => ({
  age: row % 11 ? 40 + 12 * (row % 3) + 10 * wobble(row, 1) : null,
  colour: row % 13 ? ['red', 'blue', 'green'][(row + (row >> 3)) % 3] : null,
});
const isRare = (row) => Number(row % 5 === 0);
const numbersOf = (row) => [1, 2, 3].map((column) => isRare(row) + wobble(row, column));
const table = { x: range(36).map(recordOf), y: range(36).map((row) => ['low', 'mid', 'top'][row % 3]) };
const uneven = { x: range(40).map(numbersOf), y: range(40).map(isRare) };
const quantity = { x: table.x, y: range(36).map((row) => 20 + 3 * (row % 3) + wobble(row, 2)) };
const messageOf = (row) => ({
  note: `${['a fine', 'not a fine'][row % 2]} day ${row % 7} ${row % 5}`,
  day: new Date(Date.UTC(2024, 0, 1 + 11 * row)).toJSON(),
  size: row % 9 ? `${row === 5 ? 9999 : row % 13} kg` : null,
  colour: row === 3 ? 'teal' : ['red', 'Blue', null][row % 3],
});
const messages = { x: range(36).map(messageOf), y: range(36).map((row) => row % 2), words: ['note'] };
const saleOf = (row) => ({ day: new Date(Date.UTC(2024, 0, 1 + row)).toJSON(), ...recordOf(row) });
const sales = { x: range(150).map(saleOf), y: range(150).map((row) => Math.exp(row / 40 + wobble(row, 2) / 20)) };
const wordOf = (number) => (number * 2654435761).toString(36).slice(-6);
const requestOf = (row) => ({ note: [row % 20, 20 + (row % 40), 60 + (row % 67)].map(wordOf).join(' ') });
const requests = { x: range(400).map(requestOf), y: range(400).map((row) => `team ${row % 20}`), words: ['note'] };
const tagged = { ...table, y: range(36).map((row) => ['odd', 'third'].filter((_, at) => row % (at + 2) === 1)) };
const ROW_MAKERS = new Map([
  [messages.x, messageOf],
  [table.x, recordOf],
  [uneven.x, numbersOf],
  [sales.x, saleOf],
  [requests.x, requestOf],
]);
const newRowsFor = (data) => range(8, 1000).map(ROW_MAKERS.get(data.x));
const kernel = (a, b) => Math.exp(-a.reduce((total, value, j) => total + Math.abs(value - b[j]), 0));
const weighted = { classWeight: 'balanced', probability: true };
const net = { model: 'net', layers: '4', learningRate: 0.03, batchSize: 10 };

const MODELS = {
  'svm.json': [table, { model: 'svm', C: 4 }],
  'weighted-ldm.safetensors': [uneven, { model: 'ldm', ...weighted }],
  'weighted-adaboost.json': [uneven, { model: 'adaboost', rounds: 6, ...weighted }],
  'mdboost.json': [table, { model: 'mdboost', rounds: 6 }],
  'weighted-net.safetensors': [uneven, { ...net, epochs: 30, ...weighted }],
  'regression.json': [quantity, { model: 'odm', kernel: 'laplacian' }],
  'detector.json': [table, { task: 'anomaly' }],
  'one-vs-rest.json': [table, { nu: 0.3, kernel: 'linear', multiclass: 'one-vs-rest', probability: true }],
  'encoders.json': [messages, { model: 'svm', kernel: 'linear' }],
  'auto.json': [table, {}],
  'auto-regression.safetensors': [quantity, {}],
  'auto-trend.json': [sales, { effort: 'quick' }],
  'auto-packed.safetensors': [requests, {}],
  'tags.json': [tagged, {}],
  'trees.safetensors': [table, { model: 'trees', rounds: 5 }],
  'costs.json': [uneven, { model: 'trees', rounds: 5, cost: { 1: 9 } }],
  'logarithms.json': [quantity, { model: 'svm', transform: 'log' }],
  'custom.json': [uneven, { model: 'svm', kernel: 'custom', C: 10 }, { kernel }],
};

rmSync(folder, { recursive: true, force: true });
mkdirSync(join(folder, 'models'), { recursive: true });
const models = [];
for (const [file, [data, spec, options]] of Object.entries(MODELS)) {
  const [model, x] = [await train(data, spec, options), newRowsFor(data)];
  await saveModel(model, join(folder, 'models', file));
  const probabilities = spec.probability && model.probabilities(x);
  models.push({ file, x, labels: model.predict(x), scores: model.scores(x), probabilities });
}

await train(uneven, { ...net, epochs: 3 }, { checkpoint: checkpointFile(join(folder, 'net.checkpoint')) });
const [spec, x] = [{ ...net, epochs: 6 }, newRowsFor(uneven)];
const checkpoint = { data: uneven, spec, x, scores: (await train(uneven, spec)).scores(x) };
writeFileSync(join(folder, 'answers.json'), `${JSON.stringify({ models, checkpoint })}\n`);

const lines = range(24).map((row) => `r${row},${numbersOf(5 * row + (row % 2))},${'ns'[row % 3 ? 0 : 1]},${row % 2}\n`);
writeFileSync(join(folder, 'rows.csv'), `id,a,b,c,site,label\n${lines.join('')}`);
const run = (command) =>
  execFileSync(process.execPath, [join(root, 'dist/cli.js'), ...command.split(' ')], { cwd: folder });
run('reproduce robustness rows.csv --ignore site --quick --out study');
run('compare rows.csv --kernel linear --C 1 --repeats 3 --out comparison');
