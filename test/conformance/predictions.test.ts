import { describe, expect, test } from 'vitest';
import type { BoostedModel, KernelMachine, Model, Spec } from '../../src/index.ts';
import { voteOf } from '../boosting/brute-force.ts';
import { blobs } from '../support/data.ts';
import { expectClose } from '../support/expectations.ts';
import { temporaryFolder } from '../support/folder.ts';
import { dot } from '../support/kernels.ts';
import {
  calibrated,
  everyModel,
  fieldsOf,
  fitBlobs,
  fitRows,
  freshAndReloaded,
  kernelFunctionOf,
  type PairedModel,
  reloaded,
  withClasses,
} from './subjects.ts';

const folder = temporaryFolder();

function rebuiltVotes({ voters }: BoostedModel, rows: number[][]) {
  const share = (own: (typeof voters)[0], row: number[]) =>
    own.reduce((sum, { step, tree }) => sum + step * voteOf(tree, row), 0) /
    own.reduce((sum, { step }) => sum + step, 0);
  return rows.map((row) => voters.map((own) => share(own, row)));
}

function rebuiltOutputs(model: KernelMachine, x: number[][]) {
  const { linearWeights, supportVectors, supportIndices, coefficients, intercepts, spec } = model;
  return model.prepare(x).map((row) => {
    if (linearWeights) return linearWeights.map(({ weights, intercept }) => dot(weights, row) + intercept);
    const values =
      supportVectors?.map((vector) => kernelFunctionOf(spec)(vector, row)) ?? supportIndices?.map((i) => row[i]);
    return (coefficients ?? []).map((line, pair) => dot(line, values ?? []) + intercepts[pair]);
  });
}

test.each(everyModel)('$name: four points give the near label, as a number, string or boolean', async ({ spec }) => {
  const x = [-1, -2, 1, 2].map((value) => [value, Math.sign(value)]);
  for (const [near, far] of [
    [1, 2],
    ['yes', 'no'],
    [false, true],
  ]) {
    const { model, input } = await fitRows(spec, { x, y: [near, near, far, far] });
    for (const each of await freshAndReloaded(model)) expect(each.predict(input([[-0.8, -1]]))).toEqual([near]);
  }
});

describe.each(withClasses(everyModel))('$name, $classes classes', (subject) => {
  const { spec, classes } = subject;

  test('it converges, and labels new rows of separate classes rightly', async () => {
    const { model, input } = await fitRows(spec, blobs(45, classes, { spread: 0.6 }));
    const { x, y } = blobs(30, classes, { spread: 0.6, seed: 2 });
    expect(model.classes).toEqual(['a', 'b', 'c'].slice(0, classes));
    expect(model.predict(input(x))).toEqual(y);
    if (!subject.converges) return;
    expect(model.fit).toMatchObject({ converged: true, warnings: [] });
    if ('tol' in model.spec) expect(model.fit.gap).toBeLessThanOrEqual(model.spec.tol as number);
  });

  test('each stored form gives identical answers from every method', async () => {
    const { model, x, y } = await fitBlobs(calibrated(subject), classes);
    const answers = (each: Model) => [
      [each.predict(x), each.scores(x), each.margins({ x, y }), each.probabilities(x)],
      subject.hasPairs && (each as PairedModel).pairScores(x),
      fieldsOf(each),
      JSON.stringify(each),
    ];
    for (const copy of await reloaded(model, folder.path('model'))) expect(answers(copy)).toEqual(answers(model));
  });

  test.runIf(subject.hasPairs)('the public fields rebuild the scores', async () => {
    const { model, x } = await fitBlobs(spec, classes);
    for (const each of await freshAndReloaded(model as PairedModel)) {
      const rebuilt = 'voters' in each ? rebuiltVotes(each, each.prepare(x)) : rebuiltOutputs(each, x);
      expectClose(each.pairScores(x), rebuilt, 1e-3);
    }
  });

  test.runIf(subject.hasPairs)(
    "a class's score is its lead over its strongest rival, and a margin is the true class's score",
    async () => {
      const { model, x, y } = await fitBlobs(spec, classes);
      const { pairs } = model as PairedModel;
      const worst = (outputs: number[], label: unknown) =>
        pairs[0][0] === 'rest'
          ? outputs[model.classes.indexOf(label)] - Math.max(...outputs.filter((_, at) => pairs[at][1] !== label))
          : Math.min(
              ...pairs.flatMap(([a, b], pair) => (b === label ? outputs[pair] : a === label ? -outputs[pair] : [])),
            );
      const outputs = (model as PairedModel).pairScores(x);
      const scored = classes === 2 ? ['b'] : model.classes;
      expectClose(
        model.scores(x),
        outputs.map((own) => scored.map((label) => worst(own, label))),
        0,
      );
      expectClose(
        model.margins({ x, y }),
        outputs.map((own, row) => worst(own, y[row])),
        0,
      );
    },
  );

  test("a row's score depends neither on its batch nor on threads", async () => {
    const { model, x } = await fitBlobs(spec, classes);
    for (const each of await freshAndReloaded(model)) {
      const scores = each.scores(x);
      expect(x.map((row) => each.scores([row])[0])).toEqual(scores);
      expect(each.scores(x.toReversed()).toReversed()).toEqual(scores);
      expect(await each.scoresAsync(x, { threads: 2 })).toEqual(scores);
      expect(await each.predictAsync(x)).toEqual(each.predict(x));
      expect(each.predict([])).toEqual([]);
    }
  });

  test('its filled-in spec trains the same model again', async () => {
    const { model, x } = await fitBlobs(spec, classes);
    expect((await fitBlobs(model.spec as Spec, classes)).model.scores(x)).toEqual(model.scores(x));
  });

  test('nothing that it hands out can change it', async () => {
    const { model, x } = await fitBlobs(spec, classes);
    const scribble = (value: unknown) => {
      if (typeof value !== 'object' || value === null) return;
      for (const [key, member] of Object.entries(value)) {
        scribble(member);
        Reflect.set(value, key, 7);
      }
    };
    for (const each of await freshAndReloaded(model)) {
      const before = [JSON.stringify(each), each.scores(x)];
      scribble([each, fieldsOf(each), each.toJSON(), each.toBytes().fill(0).length]);
      expect([JSON.stringify(each), each.scores(x)]).toEqual(before);
    }
  });
});
