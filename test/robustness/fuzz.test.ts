import { readFileSync } from 'node:fs';
import { zipSync } from 'fflate';
import { describe, expect, test } from 'vitest';
import { parseData, parseSource } from '../../src/data/formats/parse.ts';
import { scoresFromTable } from '../../src/data/formats/scores.ts';
import { parseCifar } from '../../src/data/named/cifar.ts';
import { parseNorbImages } from '../../src/data/named/norb.ts';
import { uncompress } from '../../src/data/named/uncompress.ts';
import { type Dataset, loadModel, type Model, marginsFromScores, train } from '../../src/index.ts';
import { Journal } from '../../src/node/journal.ts';
import { checkOrder } from '../../src/queue/order-schema.ts';
import { bytesOf } from '../data/helpers.ts';
import { fixtureFiles } from '../model/fixtures.ts';
import { temporaryFolder } from '../support/folder.ts';
import { idx } from '../support/idx.ts';
import { npy } from '../support/npy.ts';
import { parquetOf } from '../support/parquet.ts';
import { root } from '../support/processes.ts';
import { workbookMembers } from '../support/workbook.ts';
import { fuzz, type Mutate } from './mutate.ts';

const folder = temporaryFolder();
const fixture = (name: string) => readFileSync(`${root}test/fixtures/${name}`);
const file = (bytes: Uint8Array) => ({ source: 'f', bytes });

function expectUsable(model: Model, x) {
  expect(model.scores(x).flat().some(Number.isNaN)).toBe(false);
  // A changed digit may turn the labels into a quantity.
  if (model.task === 'regression') expect(model.predict(x).every(Number.isFinite)).toBe(true);
  else expect(model.classes).toEqual(expect.arrayContaining(model.predict(x)));
}

/** What was read must train, and the model must come back from its stored form. */
async function expectTrainable(data: Dataset) {
  expectUsable(await loadModel((await train(data, { model: 'svm' })).toBytes()), data);
}

const TEXTS = {
  CSV: 'id,size,"colour, or shade",label\n1,1.5,red,a\n2,,"dark ""blue""",b\n3,-2e3,red,a\n4,7,NA,b\n5,0.25,green,b\n',
  'CSV from a spreadsheet':
    'sep=;\nSales\n\nprice;share;class\n1.234,5;12%;x\n(3,5);7%;y\n€8;1%;x\n9,25;3%;y\nTotal;;\n',
  'a table with blanks': '# a b y\n1 2.5 0\n3  4.5 1\n5 "6" 0\n7 8.5 1\n',
  'CSV of units, dates and words':
    'w,day,note,label\n1.5 kg,2024-01-31,a fine day for it,a\n<2 kg,3 Feb 2024,what a day to have,b\n4 kg,13/02/2024 9:30 pm,not so fine at all,a\n7 kg,,it is all very well,b\n9 kg,2024-03-01,one more for luck,b\n',
  JSON: '[{"a":1.5,"b":{"c":"x"},"label":"p"},\n{"a":NaN,"e":[1,2],"label":"q"},\n{"a":3,"b":{"c":"y"},"label":"p"}]',
  'JSON lines': '{"a":1,"b":"x","label":true}\n{"a":2,"label":false}\n\n{"a":null,"b":"y","label":true}\n',
  LIBSVM: '+1 qid:1 1:0.5 3:-2 # note\n-1 2:1e-3 1:4\n+1 4:1\n-1\n',
  ARFF: "% c\n@relation r\n@attribute 'a b' numeric\n@attribute c {x,\n'y z'}\n@attribute class {p,q}\n@data\n1,x,p\n?,'y z',q,{2}\n3,x,q\n",
  'sparse ARFF':
    '@relation r\n@attribute a real\n@attribute b {0,1}\n@attribute class {p,q}\n@data\n{0 1.5, 2 q}\n{1 1}\n{0 2, 1 1, 2 q}\n',
};
const x = npy('<f4', [4, 1, 2], Float32Array.of(1, 2, 3, 4, 5, 6, 7, 9), true);
const y = npy('<U1', [4], Uint32Array.of(97, 98, 97, 98));
const sheet = [1, 2, 3, 4].map(
  (n) =>
    `<row r="${n}"><c r="A${n}"><v>${n}.5</v></c><c t="s"><v>0</v></c><c r="C${n}" t="b"><v>${n % 2}</v></c></row>`,
);
const members = workbookMembers(sheet.join(''));
const parquet = parquetOf({ a: [1.5, 2, null, 4], b: ['x', 'y', 'x', 'z'], label: [true, false, true, false] });
const zipped = (files) => zipSync(files, { level: 0, mtime: '2020-01-01' });

describe('a damaged file gives a model or a named error', () => {
  test.each(Object.entries(TEXTS))('%s', async (_, text) => {
    const model = await train(await parseData(file(bytesOf(text))));
    await fuzz(300, async (mutate) => {
      const data = await parseData(file(mutate(text)));
      await expectTrainable(data);
      expectUsable(model, data);
    });
  });

  test.each<[string, (mutate: Mutate) => Uint8Array[]]>([
    ['npy', (mutate) => [mutate(x), y]],
    ['npy labels', (mutate) => [x, mutate(y)]],
    ['text labels', (mutate) => [x, mutate('label\na\nb\na\nb\n')]],
    ['IDX', (mutate) => [mutate(idx([4, 2], [1, 2, 3, 4, 5, 6, 7, 9])), y]],
    ['Parquet', (mutate) => [mutate(parquet)]],
    ['npz', (mutate) => [mutate(zipped({ 'x.npy': x, 'y.npy': y }))]],
    ...Object.keys(members).map((name): [string, (mutate: Mutate) => Uint8Array[]] => [
      `xlsx, in ${name}`,
      (mutate) => [zipped({ ...members, [name]: mutate(members[name]) })],
    ]),
  ])('%s', (_, damaged) =>
    fuzz(200, async (mutate) => {
      const [rows, labels] = damaged(mutate).map(file);
      await expectTrainable(await parseData(rows, {}, labels));
    }),
  );
});

test.each<[string, string | Uint8Array, (bytes: Uint8Array) => unknown]>([
  [
    'scores file',
    'id,label,a,b,c\n1,a,0.5,-1,2\n2,b,1,2,3\n3,c,0,0,1\n',
    async (bytes) => {
      const { labels, scores, classes } = scoresFromTable(await parseSource(file(bytes)));
      expect(marginsFromScores(labels, scores, classes).some(Number.isNaN)).toBe(false);
    },
  ],
  ['.Z file', fixture('named-sets/squares-16.Z').subarray(0, 400), (bytes) => uncompress(file(bytes), 10_000)],
  ['CIFAR batch', new Uint8Array(3073).fill(3), (bytes) => parseCifar([file(bytes)], 'f')],
  [
    'NORB file',
    new Uint8Array(Int32Array.of(0x1e3d4c55, 4, 2, 2, 1, 2, 7, 7).buffer),
    (bytes) => parseNorbImages(file(bytes)),
  ],
  [
    'journal',
    '{"format":"marginkit-journal","formatVersion":1}\n{"key":"a","engine":"wasm","seconds":1,"result":[1]}\n',
    (bytes) => Journal.open(folder.write('journal.jsonl', bytes)),
  ],
  [
    'queued task',
    JSON.stringify({
      engine: 'q',
      data: ['0'.repeat(64)],
      task: { kind: 'margins', dataset: 0, spec: { C: 1 }, repeat: 0, seed: 0 },
    }),
    (bytes) => checkOrder(new TextDecoder().decode(bytes), 'q'),
  ],
])('a damaged %s is read, or gets a named error', (_, content, read) =>
  fuzz(200, async (mutate) => read(mutate(content))),
);

test.each([
  ...fixtureFiles.map(({ file, x }) => ({ name: `models/v1/${file}`, x })),
  {
    name: 'releases/0.2.0/models/encoders.json',
    x: [{ note: 'a fine day', day: '2024-03-01', size: 3, colour: 'red' }],
  },
  { name: 'releases/0.2.0/models/auto.json', x: [{ age: 40, colour: 'red' }] },
  { name: 'nets/net-v1.safetensors', x: [[1, 0, 0, 0]] },
  { name: 'interchange/iris-v1.json', x: [[5, 3, 1, 0]] },
  { name: 'interchange/iris.model', x: [[5, 3, 1, 0]] },
])('a damaged $name predicts, or gets a named error', ({ name, x }) => {
  const content = fixture(name);
  return fuzz(200, async (mutate) => expectUsable(await loadModel(mutate(content)), x));
});
