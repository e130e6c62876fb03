import { expect, test } from 'vitest';
import { evaluate, exportModel, loadModel, predict, train, tune } from '../../src/index.ts';
import { evaluationReport } from '../../src/report/index.ts';
import { tableOf } from '../auto/support.ts';
import { parse, rowsOf, subjectOf, texts } from '../report/pages.ts';
import { blobs, mean, toCsv } from '../support/data.ts';
import { refusalOf } from '../support/expectations.ts';
import { temporaryFolder } from '../support/folder.ts';
import { cli, cliJson } from '../support/processes.ts';

const folder = temporaryFolder();

/** One payment in about fourteen is a fraud, with a chance that is known. */
const payments = (rows: number, seed: number) =>
  tableOf(rows, seed, ({ normal, uniform }) => {
    const row = { amount: normal(), distance: normal() };
    return [row, uniform() < 1 / (1 + Math.exp(3.5 - 1.5 * row.amount - 0.7 * row.distance)) ? 'fraud' : 'ok'];
  });
const [known, fresh] = [payments(2000, 1), payments(4000, 2)];
const costOf = (labels) => mean(fresh.y.map((label, row) => (label === labels[row] ? 0 : label === 'fraud' ? 20 : 1)));

test.each([{ effort: 'quick' }, { model: 'trees' }, { model: 'odm', kernel: 'linear' }])(
  '%j with costs answers by a threshold that its file keeps, at near the least cost',
  async (spec) => {
    const model = await loadModel((await train(known, { ...spec, cost: { fraud: 20 } })).toBytes());
    const bayes = fresh.x.map(({ amount, distance }) =>
      1.5 * amount + 0.7 * distance > 3.5 - Math.log(20) ? 'fraud' : 'ok',
    );
    const labels = model.predict(fresh.x);
    const [plain, evaluation] = [await train(known, spec), await evaluate(model, fresh)];
    expect(costOf(labels)).toBeLessThan(Math.min(0.8 * costOf(plain.predict(fresh.x)), 1.5 * costOf(bayes)));
    expect(evaluation.cost.asIs).toBeCloseTo(costOf(labels), 12);
    expect(evaluation.decision).toEqual({ threshold: model.decision.threshold, source: 'stored' });
    expect((await predict(plain, fresh.x, { threshold: model.decision.threshold })).labels).toEqual(labels);
  },
);

test('costs reach tune, and a format that would lose them is refused', async () => {
  const [data, cost] = [blobs(200, 2, { spread: 4 }), { a: 5 }];
  const { model } = await tune(data, { model: 'svm', C: [1, 2] }, { cost });
  expect(model.decision.cost).toMatchObject(cost);
  expect(await refusalOf(() => exportModel(model, 'libsvm'))).toMatch(/threshold/);
  expect(await refusalOf(() => train(data, { cost: { z: 2 } }))).toMatch(/"z" is not a class/);
  expect(await refusalOf(() => train(blobs(90, 3), { cost: { a: 2, b: 3 } }))).toMatch(/one of them/);
});

test('each threshold that a report prints gives the counts beside it', async () => {
  const model = await train(known, { model: 'svm', kernel: 'linear' });
  const evaluation = await evaluate(model, fresh, { cost: { fraud: 20 } });
  const page = parse(evaluationReport('', subjectOf(model), evaluation));
  const rows = rowsOf(page).filter((cells) => cells.length === 7);
  expect(rows.length).toBeGreaterThan(8);
  for (const [printed, , , found, , falseAlarms] of rows) {
    const { confusion, decision } = await evaluate(model, fresh, { threshold: Number.parseFloat(printed) });
    expect([confusion[0][0], confusion[1][0], decision.source]).toEqual([
      ...[found, falseAlarms].map((count) => Number(count.replace(',', ''))),
      'given',
    ]);
  }
  expect(texts(page, '.verdict')[0]).toContain(`The cheapest threshold is ${evaluation.threshold}.`);
});

test('a report has a row for labels that training lacked, and no AUC for rows of one class', async () => {
  const model = await train(blobs(90, 3), { model: 'svm' });
  const evaluation = await evaluate(model, blobs(80, 4));
  const rows = rowsOf(parse(evaluationReport('', subjectOf(model), evaluation)));
  const others = rows.find(([name]) => name === '(other labels)');
  expect(others.slice(1).reduce((total, count) => total + Number(count), 0)).toBe(20);
  const alone = await evaluate(model, { x: blobs(5).x, y: Array(5).fill('a') });
  expect(alone.metrics.auc).toBeNull();
  expect(evaluationReport('', subjectOf(model), alone)).not.toMatch(/<svg|NaN/);
});

test('prediction sets hold the rare class as often as asked, and say where they cannot', async () => {
  const shares = [];
  for (const seed of [3, 4, 5, 6, 7, 8]) {
    const { sets } = await predict(await train(payments(1500, seed), { effort: 'quick' }), fresh.x, { coverage: 0.9 });
    const heldIn = (label) =>
      mean(sets.filter((_, row) => fresh.y[row] === label).map((set) => Number(set.includes(label))));
    shares.push(['fraud', 'ok'].map(heldIn));
  }
  for (const at of [0, 1]) expect(Math.abs(mean(shares.map((own) => own[at])) - 0.9)).toBeLessThan(0.035);

  const [{ x, y }, notices] = [blobs(200), []];
  const model = await train({ x, y: y.map((label, row) => (row < 6 ? 'odd' : label)) }, { effort: 'quick' });
  await predict(model, x, { coverage: 0.9, onNotice: (notice) => notices.push(notice) });
  expect(notices).toEqual([expect.stringMatching(/Too few rows of "odd"/)]);
});

test('versus gives the interval of a paired t-test, and --check fails a worse model only', async () => {
  const [data, unseen] = [blobs(200, 2, { spread: 2.5 }), blobs(100, 2, { spread: 2.5, seed: 2 })];
  const good = await train(data, { model: 'svm' });
  const poor = await train({ ...data, y: data.y.map((label, row) => (row % 5 < 3 ? 'a' : label)) }, { model: 'svm' });
  const { versus } = await evaluate(good, unseen, { versus: poor });
  const [ours, theirs] = [good, poor].map((model) => model.predict(unseen.x));
  const gains = unseen.y.map((label, row) => Number(ours[row] === label) - Number(theirs[row] === label));
  const error = Math.sqrt(mean(gains.map((gain) => (gain - mean(gains)) ** 2)) / 99);
  expect(versus).toMatchObject({ metric: 'accuracy', difference: expect.closeTo(mean(gains), 12), verdict: 'better' });
  expect((versus.high - versus.difference) / error).toBeCloseTo(2.15, 1);
  expect((await evaluate(good, unseen, { versus: good })).versus).toMatchObject({ low: 0, high: 0, verdict: 'tie' });

  const [first, second] = [good, poor].map((model, at) => folder.write(`${at}.json`, JSON.stringify(model)));
  const rows = folder.write('rows.csv', toCsv(unseen));
  expect((await cliJson(['evaluate', first, rows, '--versus', second, '--check'])).versus).toEqual(versus);
  const { status, stdout } = await cli(['evaluate', second, rows, '--versus', first, '--check']);
  expect([status, stdout]).toEqual([3, expect.stringContaining('Worse than')]);
});
