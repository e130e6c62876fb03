import { InputError } from '../../base/errors.ts';
import { DIRECT_MAX_ROWS } from '../../kernel-machines/plan/methods.ts';
import type { Study } from '../study.ts';
import { claimsOf } from '../sweep/claims.ts';
import type { SweepCurve } from '../sweep/result.ts';
import { type SweepSummary, summarizeCurves } from '../sweep/summary.ts';
import { SWEEP_DEFAULTS } from '../sweep/sweep.ts';
import type { SweepTask } from '../sweep/task.ts';
import { OWN_TEST_FRACTION, problemsOf, type Sizes } from './problems.ts';
import { type Transformation, transformations } from './transformations.ts';

export type NamedCurve = Omit<SweepCurve, 'warnings' | 'notices'> & { name: string };

export interface DeltaSweepFindings extends SweepSummary {
  curves: NamedCurve[];
  /** The paper's Figure 2, which is of generated points. A run on a user's data has none. */
  transformations: Transformation[];
}

const USUAL: Sizes = { pairs: 10, rows: 1000, testRows: 2000 };
const QUICK: Sizes = { pairs: 3, rows: 120, testRows: 200 };
const WHITE = 255;

/** From 2⁻⁶ to 2⁴. */
const paperDeltas = (perOctave: number): number[] =>
  Array.from({ length: 10 * perOctave + 1 }, (_, step) => 2 ** (step / perOctave - 6));

/** Szymanski et al., Figures 1 to 3, on every pair of classes. */
export const deltaSweep: Study<DeltaSweepFindings> = {
  settings: ['rows', 'full'],
  async run(context) {
    const { quick, ownData, seed, full } = context;
    const usual = quick ? QUICK : USUAL;
    const sizes = { ...usual, rows: context.rows ?? usual.rows, ...(full && { pairs: Infinity, testRows: Infinity }) };
    if (sizes.rows < 10 || sizes.rows > DIRECT_MAX_ROWS) {
      throw new InputError(`rows: a sweep takes from 10 to ${DIRECT_MAX_ROWS} training rows, but found ${sizes.rows}.`);
    }
    const problems = (await context.load(['smallnorb'])).flatMap((set) => problemsOf(set, sizes, context));
    if (problems.length === 0) {
      throw new InputError('No pair of classes has enough rows to sweep. Each class needs at least six.');
    }
    const settings = ownData
      ? SWEEP_DEFAULTS
      : { ...SWEEP_DEFAULTS, scale: 'none' as const, unit: WHITE, deltas: paperDeltas(quick ? 1 : 2) };
    const tasks = problems.map(({ groups }, at): SweepTask => {
      return { kind: 'sweep', dataset: 2 * at, testDataset: 2 * at + 1, ...settings, seed, ...(groups && { groups }) };
    });
    const results = await context.run(
      'sweeping',
      problems.flatMap(({ train, test }) => [train, test]),
      tasks,
    );
    const curves = results.map(({ warnings, notices, ...curve }, at) => {
      const { name } = problems[at];
      for (const text of [...warnings, ...notices]) context.warn(`${name}: ${text}`);
      return { name, ...curve };
    });
    const { C, tol, folds } = settings;
    return {
      protocol: {
        pairs: curves.length,
        rows: sizes.rows,
        testRows: full ? 'all' : sizes.testRows,
        ...(ownData && { testFractionWithoutTestFile: OWN_TEST_FRACTION }),
        deltas: tasks[0].deltas ?? 'powers of 2, set by the typical distance',
        scale: ownData ? settings.scale : 'pixels in 0..1',
        C,
        tol,
        folds,
      },
      claims: claimsOf(curves),
      findings: { curves, ...summarizeCurves(curves), transformations: ownData ? [] : transformations(seed) },
    };
  },
};
