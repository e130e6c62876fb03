import { expect, test } from 'vitest';
import { drift, explain, exportModel, loadModel, suspects, train } from '../../src/index.ts';
import { originsOfModel } from '../../src/inspection/origins.ts';
import { reasonsBySize } from '../../src/inspection/reasons.ts';
import { backgroundOf } from '../../src/model/background.ts';
import { internalsOf } from '../../src/model/internals.ts';
import { blobs, curve, randomNumbers } from '../support/data.ts';
import { expectClose, refusalOf } from '../support/expectations.ts';

const total = (values) => Object.values(values).reduce((sum, value) => sum + value, 0);
const sumsOf = (rows) => rows.map(({ baseline, contributions }) => baseline + total(contributions));

function people(count, seed = 1) {
  const random = randomNumbers(seed);
  const x = Array.from({ length: count }, () => ({
    hours: 20 + 30 * random(),
    useless: random(),
    job: ['cook', 'smith', 'clerk'][Math.floor(3 * random())],
    age: random() < 0.1 ? null : 20 + 40 * random(),
  }));
  return { x, y: x.map(({ hours, job }) => (hours + (job === 'smith' ? 10 : 0) + 4 * random() > 42 ? 'yes' : 'no')) };
}

test.each([{}, { model: 'svm' }, { kernel: 'linear' }, { model: 'adaboost', rounds: 30 }])(
  "%j: the contributions are by the user's columns, add up to the score, and pass over a useless one",
  async (spec) => {
    const [model, { x }] = [await train(people(400), spec), people(40, 2)];
    const { importance, rows } = await explain(model, x);
    expectClose(sumsOf(rows), model.scores(x), 1e-9);
    expect(importance.slice(0, 2).map(({ column }) => column)).toEqual(['hours', 'job']);
    expect(importance.find(({ column }) => column === 'useless').value).toBeLessThan(0.02);
    expectClose(
      Object.values((await explain(model, [x[3]])).rows[0].contributions),
      Object.values(rows[3].contributions),
      1e-9,
    );
  },
);

/** The label is u² + a, so the mean row, with u near 0, is far below the mean answer. */
function bowl(count, seed = 1) {
  const random = randomNumbers(seed);
  const x = Array.from({ length: count }, () => ({ u: 4 * random() - 2, a: random(), b: random() }));
  return { x, y: x.map(({ u, a }) => u * u + a) };
}
const meanOf = (values) => total(values) / values.length;

test.each([
  {},
  { model: 'svm' },
  { model: 'trees' },
  { model: 'ldm', classes: 2 },
  { model: 'adaboost', rounds: 60, classes: 2 },
  { model: 'net', classes: 2 },
])(
  '%j: the baseline is the mean answer, and a U-shaped column adds what it adds against the training rows',
  async ({ classes, ...spec }) => {
    const { x, y } = bowl(300);
    const model = await loadModel((await train({ x, y: classes ? y.map((value) => value > 1.8) : y }, spec)).toBytes());
    const scores = model.scores(x);
    const mean = meanOf(scores);
    const deviation = Math.sqrt(meanOf(scores.map((score) => (score - mean) ** 2)));
    const fresh = bowl(20, 2).x;
    const { rows } = await explain(model, fresh);
    expectClose(
      rows.map(({ baseline }) => baseline),
      rows.map(() => mean),
      0.02 * deviation,
    );
    // Shapley's value of u among three columns, by its definition, over all the training rows.
    const worth = (row, kept) =>
      meanOf(model.scores(x.map((other) => ({ ...other, ...Object.fromEntries(kept.map((key) => [key, row[key]])) }))));
    const errors = fresh.map((row, at) => {
      const gains = [[], ['a'], ['b'], ['a', 'b']].map(
        (others) => (worth(row, [...others, 'u']) - worth(row, others)) / (others.length === 1 ? 6 : 3),
      );
      return Math.abs(total(gains) - rows[at].contributions.u);
    });
    expect(meanOf(errors)).toBeLessThan(0.12 * deviation);
  },
);

test('the made-up rows have one category each, in about the shares of the training rows', async () => {
  const model = await train(people(400), { model: 'svm' });
  const { typical, offsets } = backgroundOf(internalsOf(model).reference.columns, originsOfModel(model), 0);
  const jobs = [...model.featureNames.keys()].filter((at) => model.featureNames[at].startsWith('job='));
  const rows = offsets(32).map((own) => jobs.map((feature) => typical.amounts[feature] + own[feature]));
  const [height] = model.prepare(people(1).x).map((row) => total(jobs.map((feature) => row[feature])));
  expect(
    rows.filter((row) => Math.abs(Math.max(...row) / height - 1) < 0.1 && total(row) < 1.1 * height).length,
  ).toBeGreaterThan(26);
});

test.each([{ kernel: 'linear' }, {}])('%j: very wide rows start from the mean answer too', async (spec) => {
  const random = randomNumbers(1);
  const y = Array.from({ length: 60 }, (_, row) => Number(row % 3 === 0));
  const indices = y.flatMap((label) => [label, 2 + Math.floor(2990 * random())]);
  const x = { data: indices.map(() => 1), indices, indptr: [0, ...y.map((_, row) => 2 * row + 2)], shape: [60, 3000] };
  const model = await train({ x, y }, spec);
  const { rows } = await explain(model, x);
  expectClose(sumsOf(rows), model.scores(x), 1e-5);
  expectClose([rows[0].baseline], [meanOf(model.scores(x))], 0.05 * Math.abs(rows[0].score));
  expect(rows[0].values['column 2']).toBe(1);
});

test('a reason carries its value, and a row its number and probability', async () => {
  const model = await train(people(200), { model: 'svm', probability: true });
  const given = [{ job: 'smith', age: null, useless: 0.5, hours: '49.25' }];
  const [row] = (await explain(model, given)).rows;
  expect(row).toMatchObject({ row: 1, answer: 'yes', probability: model.probabilities(given)[0][1] });
  expect(row.values).toEqual({ hours: 49.25, useless: 0.5, job: 'smith', age: null });
  expect(reasonsBySize(row).map(([name]) => name)).toEqual(
    expect.arrayContaining(['hours = 49.25', 'job = smith', 'age = (missing)']),
  );
});

test("a linear regression's contributions are its slopes times the distances from the mean", async () => {
  const data = curve(300, { noise: 0 });
  const model = await train(data, { kernel: 'linear', model: 'odm', epsilon: 0, lambda: 1e6 });
  const { rows, exact } = await explain(model, data.x.slice(0, 5));
  const mean = total(data.x.map(([a]) => a)) / 300;
  const [low, high] = model.predict([
    [0, 0, 0],
    [1, 0, 0],
  ]);
  expect(exact).toBe(true);
  expectClose(
    rows.map(({ contributions }) => contributions['column 1']),
    data.x.slice(0, 5).map(([a]) => (high - low) * (a - mean)),
    1e-9,
  );
});

test.each([
  { kernel: 'linear' },
  { kernel: 'linear', multiclass: 'one-vs-rest' },
  { model: 'svm' },
  { model: 'net', epochs: 2 },
])("%j on four classes: they add up to the predicted class's score", async (spec) => {
  const [model, { x }] = [await train(blobs(120, 4), spec), blobs(10, 4, { seed: 2 })];
  const { rows, exact } = await explain(model, x);
  const labels = model.predict(x);
  expectClose(
    sumsOf(rows),
    model.scores(x).map((own, row) => own[model.classes.indexOf(labels[row])]),
    1e-6,
  );
  expect(exact).toBe(spec.kernel === 'linear');
});

test("a model of LIBSVM's is explained, and watched against given rows", async () => {
  const data = blobs(100);
  const exported = await exportModel(await train(data, { model: 'svm', scale: 'none' }), 'libsvm');
  const model = await loadModel(exported.bytes);
  const { rows } = await explain(model, data.x.slice(0, 4));
  expectClose(sumsOf(rows), model.scores(data.x.slice(0, 4)), 1e-9);
  expect(rows[3].values['column 2']).toBe(data.x[3][1]);
  expect(await refusalOf(() => drift(model, data.x))).toContain('against');
  const moved = data.x.map(([a, b, ...rest]) => [a, b + 2, ...rest]);
  expect((await drift(model, moved, { against: data.x })).columns[0]).toMatchObject({
    column: 'column 2',
    drifted: true,
  });
});

test.each([{}, { model: 'svm' }])('%j: a text is explained by its words', async (spec) => {
  const random = randomNumbers(1);
  const filler = () => ['the', 'food', 'came', 'on', 'a', 'plate', 'today'][Math.floor(7 * random())];
  const x = Array.from(
    { length: 80 },
    (_, row) => `${filler()} ${filler()} ${row % 2 ? 'lovely' : 'awful'} ${filler()} ${filler()}`,
  );
  const model = await train({ x, y: x.map((_, row) => row % 2) }, spec);
  const [row] = (await explain(model, ['The food today, was Lovely'])).rows;
  const [words] = Object.values(row.words);
  expect(Object.keys(words).sort((a, b) => words[b] - words[a])[0]).toBe('lovely');
  expectClose([row.baseline + total(words)], [row.score], 1e-9);
  expectClose([row.baseline], [meanOf(model.scores(x))], 0.05 * Math.abs(row.score));
});

test.each([{}, { model: 'svm' }])(
  '%j: drift is quiet on new rows, and names a column in another unit',
  async (spec) => {
    const model = await loadModel((await train(people(500), spec)).toBytes());
    const alarms = await Promise.all(
      [2, 3, 4, 5, 6, 7].map(async (seed) => (await drift(model, people(300, seed).x)).drifted),
    );
    expect(alarms).not.toContain(true);
    const { drifted, columns, scores } = await drift(
      model,
      people(300, 2).x.map((row) => ({ ...row, hours: 60 * row.hours })),
    );
    expect([drifted, columns[0].column, columns[1].drifted, scores?.drifted]).toEqual([
      true,
      'hours',
      false,
      spec.model ? undefined : true,
    ]);
    expect(
      (
        await drift(
          model,
          people(300, 2).x.map((row) => ({ ...row, job: 'cook' })),
        )
      ).columns[0].column,
    ).toBe('job');
  },
);

test('suspects finds labels that were changed, and suggests the old ones', async () => {
  const { x, y } = blobs(150, 3, { spread: 0.8 });
  const found = await suspects({ x, y: y.map((label, row) => (row % 50 === 1 ? (label === 'a' ? 'b' : 'a') : label)) });
  expect(found.suspects.map(({ row, suggested }) => [row, suggested]).sort((a, b) => a[0] - b[0])).toEqual(
    [2, 52, 102].map((row) => [row, y[row - 1]]),
  );
  const values = curve(150);
  const [worst] = (await suspects({ ...values, y: values.y.with(9, 900) }, { model: 'svm' })).suspects;
  expect([worst.row, Math.abs(worst.suggested - values.y[9]) < 20]).toEqual([10, true]);
});
