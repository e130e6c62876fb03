import type { Spec } from '../families/registry.ts';
import { train } from '../families/train.ts';
import { describeMargins, type MarginProfile } from '../margin/describe.ts';
import { unitOfMargins } from '../margin/summary.ts';
import type { Model } from '../model/model.ts';
import { hasBothSides, type Point } from './scene.ts';

export interface Settings {
  kernel: 'rbf' | 'linear';
  C: number;
  gamma: number;
  varianceWeight: number;
  meanWeight: number;
}

export interface Problem {
  settings: Settings;
  points: Point[];
  /** The points before their last change. */
  earlier: Point[];
}

export interface Fit {
  /** The scores at the centres of a square grid of cells, row after row from the bottom. */
  field: number[];
  earlierField?: number[];
  /** The share of the plane whose class the last change altered. */
  moved?: number;
  margins: MarginProfile;
  milliseconds: number;
  warnings: readonly string[];
}

export type Fits = Record<'svm' | 'ldm' | 'auto', Fit>;

const CELLS = 80;
const centre = (cell: number): number => (2 * cell + 1) / CELLS - 1;
const GRID = Array.from({ length: CELLS ** 2 }, (_, at) => [centre(at % CELLS), centre(Math.floor(at / CELLS))]);

const dataOf = (points: Point[]): { x: number[][]; y: number[] } => ({
  x: points.map(({ x, y }) => [x, y]),
  y: points.map(({ side }) => side),
});

function specOf(model: keyof Fits, { kernel, C, gamma, ...weights }: Settings): Spec {
  if (model === 'auto') return { model, task: 'classification', effort: 'quick' };
  // Both get LDM's kind of intercept, so that they differ by the two weights alone.
  const shared = { kernel, C, ...(kernel === 'rbf' && { gamma }), scale: 'none', intercept: 'penalized' } as const;
  return model === 'svm' ? { model, ...shared } : { model, ...shared, ...weights };
}

async function fitOne(model: keyof Fits, { settings, points, earlier }: Problem, signal: AbortSignal): Promise<Fit> {
  const spec = specOf(model, settings);
  const fieldOf = (machine: Model): Promise<number[]> => machine.scoresAsync(GRID, { signal });
  const data = dataOf(points);
  const start = performance.now();
  const machine = await train(data, spec, { signal });
  const milliseconds = performance.now() - start;
  const field = await fieldOf(machine);
  const own = machine.margins(data);
  const unit = unitOfMargins(own);
  const margins = describeMargins(
    own.map((margin) => margin / unit),
    data.y,
  );
  const result = { field, margins, milliseconds, warnings: machine.fit.warnings };
  if (!hasBothSides(earlier)) return result;
  const earlierField = await fieldOf(await train(dataOf(earlier), spec, { signal }));
  const changed = field.filter((score, at) => score > 0 !== earlierField[at] > 0);
  return { ...result, earlierField, moved: changed.length / field.length };
}

/** No slider moves `auto`, so it is trained again only for other points. */
let lastAuto: { points: string; fit: Fit } | undefined;

export async function solve(problem: Problem, signal: AbortSignal): Promise<Fits> {
  const points = JSON.stringify([problem.points, problem.earlier]);
  if (lastAuto?.points !== points) lastAuto = { points, fit: await fitOne('auto', problem, signal) };
  return { svm: await fitOne('svm', problem, signal), ldm: await fitOne('ldm', problem, signal), auto: lastAuto.fit };
}
