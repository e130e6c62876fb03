import type { Spec } from '../families/registry.ts';
import { train } from '../families/train.ts';
import { describeMargins, type MarginProfile } from '../margin/describe.ts';
import { unitOfMargins } from '../margin/summary.ts';
import { hasBothSides, type ModelName, type Point } from './scene.ts';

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

const CELLS = 80;
const centre = (cell: number): number => (2 * cell + 1) / CELLS - 1;
const GRID = Array.from({ length: CELLS ** 2 }, (_, at) => [centre(at % CELLS), centre(Math.floor(at / CELLS))]);

const dataOf = (points: Point[]): { x: number[][]; y: number[] } => ({
  x: points.map(({ x, y }) => [x, y]),
  y: points.map(({ side }) => side),
});

function specOf(model: ModelName, { kernel, C, gamma, ...weights }: Settings): Spec {
  if (model === 'auto') return { model, task: 'classification', effort: 'quick' };
  // Both get LDM's kind of intercept, so that they differ by the two weights alone.
  const shared = { kernel, C, ...(kernel === 'rbf' && { gamma }), scale: 'none', intercept: 'penalized' } as const;
  return model === 'svm' ? { model, ...shared } : { model, ...shared, ...weights };
}

async function fitOf(spec: Spec, points: Point[], signal: AbortSignal): Promise<Fit> {
  const data = dataOf(points);
  const start = performance.now();
  const machine = await train(data, spec, { signal });
  const milliseconds = performance.now() - start;
  const own = machine.margins(data);
  const unit = unitOfMargins(own);
  const margins = describeMargins(
    own.map((margin) => margin / unit),
    data.y,
  );
  return { field: await machine.scoresAsync(GRID, { signal }), margins, milliseconds, warnings: machine.fit.warnings };
}

/** Each model's last few fits. The points before a click were fitted already, and no slider moves `auto`. */
const recent: Record<ModelName, Map<string, Fit>> = { svm: new Map(), ldm: new Map(), auto: new Map() };
const MOST_RECENT = 4;

export async function solve(
  model: ModelName,
  { settings, points, earlier }: Problem,
  signal: AbortSignal,
): Promise<Fit> {
  const [spec, fits] = [specOf(model, settings), recent[model]];
  const remembered = async (own: Point[]): Promise<Fit> => {
    const key = JSON.stringify([spec, own]);
    const fit = fits.get(key) ?? (await fitOf(spec, own, signal));
    fits.delete(key);
    if (fits.set(key, fit).size > MOST_RECENT) fits.delete([...fits.keys()][0]);
    return fit;
  };
  const fit = await remembered(points);
  if (!hasBothSides(earlier)) return fit;
  const { field: earlierField } = await remembered(earlier);
  const changed = fit.field.filter((score, at) => score > 0 !== earlierField[at] > 0);
  return { ...fit, earlierField, moved: changed.length / earlierField.length };
}
