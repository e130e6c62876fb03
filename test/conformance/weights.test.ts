import { describe, expect, test } from 'vitest';
import type { KernelMachine, Spec } from '../../src/index.ts';
import { hasGamma } from '../../src/kernel-machines/common-options.ts';
import { blobs, pick } from '../support/data.ts';
import { expectClose } from '../support/expectations.ts';
import { calibrated, everyModel, fitRows, freshAndReloaded, withClasses } from './subjects.ts';

const fresh = blobs(12, 3, { seed: 2 }).x;

async function scoresOf(spec: Spec, data: Parameters<typeof fitRows>[1]) {
  const { model, input } = await fitRows(spec, data);
  return { scores: model.scores(input(fresh)), gamma: (model.spec as { gamma?: number }).gamma ?? 0 };
}

describe.each(withClasses(everyModel.filter(({ exact }) => exact)))(
  '$name, $classes classes',
  ({ tight: spec, classes }) => {
    const data = blobs(30, classes);

    const scale = spec.kernel === 'precomputed' ? 'none' : 'standard';

    test.each<Partial<Pick<Spec, 'scale' | 'classWeight'>>>([{}, { scale, classWeight: 'balanced' }])(
      'integer weights equal repeated rows, with %o',
      async (extra) => {
        const weights = data.y.map((_, row) => [1, 3, 0, 2, 1][row % 5]);
        const weighted = await scoresOf({ ...spec, ...extra }, { ...data, weights });
        const copies = weights.flatMap((weight, row) => Array(weight).fill(row));
        const repeated = await scoresOf({ ...spec, ...extra }, pick(data, copies));
        expect(weighted.gamma).toBeCloseTo(repeated.gamma, 10);
        expectClose(weighted.scores, repeated.scores, 1e-3);
      },
    );

    test('a class weight equals that weight on each of its rows', async () => {
      const fixed = 'kernel' in spec && hasGamma(spec.kernel) ? { ...spec, gamma: 1 } : spec;
      const byClass = await scoresOf({ ...fixed, classWeight: { b: 3 } }, data);
      const byRow = await scoresOf(fixed, { ...data, weights: data.y.map((label) => (label === 'b' ? 3 : 1)) });
      expectClose(byClass.scores, byRow.scores, 1e-3);
    });
  },
);

test.each(everyModel)('$name: zero weights on a class shift no column and no index', async (subject) => {
  const data = blobs(45, 3, { spread: 0.5 });
  const weights = data.y.map((label) => +(label !== 'a'));
  const { model, input } = await fitRows(calibrated(subject), { ...data, weights });
  const x = input(data.x);
  for (const each of await freshAndReloaded(model)) {
    expect(each.classes).toEqual(['a', 'b', 'c']);
    const [labels, scores, probabilities] = [each.predict(x), each.scores(x) as number[][], each.probabilities(x)];
    expect(labels).not.toContain('a');
    expect(scores.flat().every(Number.isFinite)).toBe(true);
    for (const [row, label] of data.y.entries()) {
      expect(probabilities[row][0]).toBe(0);
      if (label !== 'a') expect([labels[row], scores[row].indexOf(Math.max(...scores[row]))]).toEqual([label, row % 3]);
    }
    const prepared = each.prepare(x);
    const { supportIndices, supportVectors } = each as Partial<KernelMachine>;
    for (const [at, row] of supportIndices?.entries() ?? []) {
      expect(weights[row]).toBe(1);
      if (supportVectors) expectClose(supportVectors[at], prepared[row], 1e-6);
    }
  }
});
