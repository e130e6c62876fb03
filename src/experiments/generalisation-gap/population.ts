import { deriveSeed } from '../../base/random.ts';
import type { Spec } from '../../families/registry.ts';
import type { GapTask } from './task.ts';

export const FAMILIES = ['nets', 'kernel machines'] as const;
export type Family = (typeof FAMILIES)[number];

/** A group is one share of the most rows with one share of wrong labels. */
export const GROUPS = [1 / 4, 1 / 2, 1].flatMap((share) => [0, 0.2].map((noise) => ({ share, noise })));

/** Each model draws one value of each. */
export const CHOICES = {
  width: [16, 48, 128],
  depth: [1, 2, 3],
  loss: ['softmax', 'halfway', 'mse'],
  epochs: [5, 20, 60],
  machine: ['svm', 'ldm', 'odm'],
  cost: [1 / 4, 1, 4, 16, 64],
  gammaFactor: [1 / 16, 1 / 4, 1, 4],
} as const;

const BATCH_ROWS = 100;

/** What one model of a family is, apart from its rows. The seed alone fixes it. */
export function drawModel(
  family: Family,
  seed: number,
  { rows, scale, quick }: { rows: number; scale: 'none' | 'minmax'; quick: boolean },
): Pick<GapTask, 'spec' | 'gammaFactor'> {
  const draw = <Name extends keyof typeof CHOICES>(name: Name): (typeof CHOICES)[Name][number] =>
    CHOICES[name][deriveSeed(seed, Object.keys(CHOICES).indexOf(name)) % CHOICES[name].length];
  if (family === 'nets') {
    const layers = new Array(draw('depth')).fill(draw('width')).join('-');
    const epochs = quick ? Math.ceil(draw('epochs') / 20) : draw('epochs');
    const spec: Spec = {
      model: 'net',
      layers,
      loss: draw('loss'),
      epochs,
      batchSize: BATCH_ROWS,
      validationFraction: 0,
      scale,
    };
    return { spec };
  }
  // The penalties are spelled out, so that a journal from other defaults is not taken for these.
  const specs: Record<string, Spec> = {
    svm: { model: 'svm', C: draw('cost') },
    ldm: { model: 'ldm', C: draw('cost'), varianceWeight: 1 / 8, meanWeight: 1 / 2 },
    odm: { model: 'odm', lambda: (draw('cost') * rows) / 2, theta: 0.3, mu: 0.5 },
  };
  return { spec: { ...specs[draw('machine')], scale } as Spec, gammaFactor: draw('gammaFactor') };
}
