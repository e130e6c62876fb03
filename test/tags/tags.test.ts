import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { tableFromArrays, tableToIPC } from '@uwdata/flechette';
import { parquetWriteBuffer } from 'hyparquet-writer';
import { expect, test } from 'vitest';
import {
  compress,
  drift,
  evaluate,
  explain,
  exportModel,
  loadModel,
  predict,
  train,
  tune,
  uncertain,
  validate,
} from '../../src/index.ts';
import { tableOf } from '../auto/support.ts';
import { expectClose, refusalOf } from '../support/expectations.ts';
import { temporaryFolder } from '../support/folder.ts';
import { cli, cliJson } from '../support/processes.ts';

const folder = temporaryFolder();
const CUES = { 'bills, late': 'invoice', delivery: 'courier', login: 'password' };

/** Each tag has a word, which one message in twelve lacks. */
const messages = (rows: number, seed: number, cues = CUES) =>
  tableOf(rows, seed, ({ sentence, uniform }) => {
    const tags = Object.keys(cues).filter(() => uniform() < 0.35);
    return [{ text: [sentence(), ...tags.filter(() => uniform() > 0.08).map((tag) => cues[tag])].join(' ') }, tags];
  });
const [known, fresh] = [messages(300, 1), messages(200, 2)];

test.each([{}, { model: 'svm' }, { model: 'ldm' }, { model: 'odm' }])(
  '%j learns tags, and its file keeps them',
  async (spec) => {
    const trained = await train(known, spec);
    const model = await loadModel(JSON.stringify(trained));
    expect([model.task, model.classes, model.scores(fresh.x)]).toEqual([
      'tags',
      Object.keys(CUES),
      trained.scores(fresh.x),
    ]);
    expect(model.predict(['please call about the invoice and the courier', 'thanks again for the box'])).toEqual([
      ['bills, late', 'delivery'],
      [],
    ]);
    const { metrics } = await evaluate(model, fresh);
    expect(metrics.microF1).toBeGreaterThan(0.92);
    expect(Math.abs(model.fit.estimate.value - metrics.microF1)).toBeLessThan(0.04);
    expect((await predict(model, fresh.x)).labels).toEqual(model.predict(fresh.x));
  },
);

test('on a table, auto finds tags that no line could, and two tags have a score each', async () => {
  const rows = (count: number, seed: number) =>
    tableOf(count, seed, ({ normal }) => {
      const [a, b] = [normal(), normal()];
      return [{ a, b }, [...(a * b > 0 ? ['alike'] : []), ...(Math.abs(a) < 0.5 ? ['middle'] : [])]];
    });
  const [model, unseen] = [await loadModel((await train(rows(400, 1), { effort: 'quick' })).toBytes()), rows(200, 2)];
  expect((await evaluate(model, unseen)).metrics.macroF1).toBeGreaterThan(0.93);
  expect(model.scores(unseen.x)[0]).toHaveLength(2);
  const { after } = await compress(model, unseen, { maxBytes: 15_000 });
  expect([after.bytes <= 15_000, after.microF1 > 0.9]).toEqual([true, true]);
});

test('every source that can hold tags gives the same model', async () => {
  const records = known.x.map((row, at) => ({ ...row, tags: known.y[at] }));
  const columns = { text: known.x.map(({ text }) => text), tags: known.y };
  const csv = (cell) =>
    Buffer.from(
      ['text,tags', ...records.map(({ text, tags }) => `${text},"${cell(tags).replaceAll('"', '""')}"`)].join('\n'),
    );
  const element = { name: 'element', type: 'BYTE_ARRAY', converted_type: 'UTF8', repetition_type: 'OPTIONAL' };
  const schema = [
    { name: 'root', num_children: 2 },
    { ...element, name: 'text' },
    { name: 'tags', converted_type: 'LIST', repetition_type: 'OPTIONAL', num_children: 1 },
    { name: 'list', repetition_type: 'REPEATED', num_children: 1 },
    element,
  ];
  const sources = [
    [records],
    [columns],
    [Buffer.from(JSON.stringify(records))],
    [Buffer.from(records.map((record) => JSON.stringify(record)).join('\n'))],
    [tableToIPC(tableFromArrays(columns))],
    [parquetWriteBuffer({ schema, columnData: Object.entries(columns).map(([name, data]) => ({ name, data })) })],
    [csv(JSON.stringify)],
    [csv((tags) => `[${tags.map((tag) => `'${tag}'`).join(', ')}]`)],
    [csv((tags) => tags.join(' ; ')), { tagSeparator: ';' }],
  ];
  const wanted = (await train(known)).scores(fresh.x);
  for (const [at, [source, options]] of sources.entries()) {
    const model = await train(source, { label: 'tags', ...options });
    expect([model.classes, model.scores(fresh.x)], `source ${at}`).toEqual([Object.keys(CUES), wanted]);
  }
  expect(
    await refusalOf(() =>
      train(
        csv((tags) => tags.join(';')),
        { task: 'tags' },
      ),
    ),
  ).toMatch(/"," and ";"|",", ";".*`tagSeparator`/);
  expect((await train(records, { label: 'tags', task: 'classification' })).classes).toContain('delivery, login');
});

const SKLEARN = `
import json, sys
from sklearn import metrics as m
from sklearn.preprocessing import MultiLabelBinarizer
truth, answers, w = json.load(sys.stdin)
y, found = map(MultiLabelBinarizer().fit(truth + answers).transform, (truth, answers))
of = lambda f, mean: f(y, found, average=mean, sample_weight=w, zero_division=0)
print(json.dumps([of(m.f1_score, "micro"), of(m.f1_score, "macro"), of(m.precision_score, "micro"), of(m.recall_score, "micro"),
  m.accuracy_score(y, found, sample_weight=w), *of(m.f1_score, None)]))`;

test.runIf(process.env.BENCH_PYTHON)(
  "the metrics equal scikit-learn's, also with a tag that training lacked",
  async () => {
    const [model, data] = [await train(known), messages(150, 3, { ...CUES, refund: 'money' })];
    const weights = data.y.map((_, row) => 1 + (row % 3));
    const input = JSON.stringify([data.y, model.predict(data.x), weights]);
    const theirs = JSON.parse(execFileSync(process.env.BENCH_PYTHON, ['-c', SKLEARN], { input, encoding: 'utf8' }));
    const { metrics, tags, warnings } = await evaluate(model, { ...data, weights });
    expectClose([...Object.values(metrics), ...tags.map(({ f1 }) => f1)], theirs, 1e-12);
    expect(warnings).toEqual([expect.stringContaining('"refund"')]);
  },
);

test('each tag of a row is explained by its own word, and what cannot take tags says so', async () => {
  const model = await train(known);
  const { rows } = await explain(model, ['my password and the invoice', 'thanks again']);
  const strongest = ({ words }) => Object.entries(words.text).sort(([, a], [, b]) => b - a)[0][0];
  expect(
    rows
      .slice(0, 2)
      .map((row) => [row.row, row.answer, strongest(row)])
      .sort(),
  ).toEqual([
    [1, 'bills, late', 'invoice'],
    [1, 'login', 'password'],
  ]);
  expect([rows.length, rows[2].row, rows[2].score < 0]).toEqual([3, 2, true]);
  for (const { baseline, contributions, score } of rows) expect(baseline + contributions.text).toBeCloseTo(score, 9);
  expect([(await drift(model, fresh.x)).drifted, (await uncertain(model, fresh.x, { count: 5 })).rows.length]).toEqual([
    false,
    5,
  ]);
  for (const refused of [
    () => tune(known),
    () => train(known, { model: 'trees' }),
    () => train(known, { model: 'svm', kernel: 'rbf' }),
    () => exportModel(model, 'onnx'),
    () => model.margins(fresh),
    () => predict(model, fresh.x, { coverage: 0.9 }),
    () => evaluate(model, fresh, { versus: model }),
  ])
    expect(await refusalOf(refused)).toMatch(/tags/i);
});

test('the commands take a CSV in which an empty cell has no tags', async () => {
  const plain = { billing: 'invoice', delivery: 'courier', login: 'password' };
  const data = messages(200, 1, plain);
  const path = folder.write(
    'tags.csv',
    ['text,tags', ...data.x.map(({ text }, row) => `${text},${data.y[row].join('|')}`)].join('\n'),
  );
  const [model, report] = [folder.path('model.json'), folder.path('report.html')];
  expect(await cliJson(['train', path, '--task', 'tags', '--out', model])).toMatchObject({
    rows: 200,
    task: 'tags',
    classes: Object.keys(plain),
  });
  const [evaluation, answers, validation, text] = await Promise.all([
    cliJson(['evaluate', model, path, '--report', report]),
    cliJson(['predict', model, path]),
    cliJson(['validate', path, '--tag-separator', '|']),
    cli(['predict', model, path]),
  ]);
  const library = await train(data);
  expect([evaluation.rows, evaluation.metrics, answers.labels]).toEqual([
    200,
    (await evaluate(library, data)).metrics,
    library.predict(data.x),
  ]);
  expect(validation.metrics).toEqual((await validate(data)).metrics);
  expect(text.stdout).toMatch(/^billing \| delivery,/m);
  expect(readFileSync(report, 'utf8')).toContain('Macro F1');
});

test('spellings of a tag are one tag, in training and in measuring', async () => {
  const sloppy = ({ x, y }) => ({
    x,
    y: y.map((tags, row) => tags.map((tag) => (tag === 'login' && ['LOGIN', 'login.', 'ｌｏｇｉｎ'][row % 20]) || tag)),
  });
  const [clean, model] = [await train(known), await train(sloppy(known))];
  expect([model.scores(fresh.x), model.fit.notices.join()]).toEqual([
    clean.scores(fresh.x),
    expect.stringContaining('"LOGIN" as "login"'),
  ]);
  expect(await evaluate(model, sloppy(fresh))).toEqual(await evaluate(model, fresh));
  expect((await validate(sloppy(known))).metrics).toEqual((await validate(known)).metrics);
});
