import { deriveSeed } from '../../base/random.ts';
import { summarizeMargins } from '../../margin/index.ts';

/** Points of a plane that the line x = 0 parts, so that a point's margin is label · x. */
export interface Transformation {
  name: 'original' | 'stretched' | 'squashed';
  points: { x: number; y: number; label: 1 | -1; margin: number }[];
  min: number;
  mean: number;
  variance: number;
  nmv: number;
}

const POINTS = 120;
export const STRETCH = 2;

/** The paper's Figure 2: a linear stretch, and a squash towards a line on either side. */
export function transformations(seed: number): Transformation[] {
  const uniform = (point: number, draw: number): number => deriveSeed(seed, point, draw) / 2 ** 32;
  const bell = (point: number, first: number): number => uniform(point, first) + uniform(point, first + 1);
  const moves: [Transformation['name'], (x: number, y: number) => number[]][] = [
    ['original', (x, y) => [x, y]],
    ['stretched', (x, y) => [STRETCH * x, STRETCH * y]],
    ['squashed', (x, y) => [STRETCH * Math.tanh(STRETCH * x), y]],
  ];
  return moves.map(([name, move]) => {
    const points = Array.from({ length: POINTS }, (_, point) => {
      const label: 1 | -1 = point % 2 === 0 ? 1 : -1;
      const [x, y] = move(label * (0.15 + 0.9 * bell(point, 0)), 1.3 * (bell(point, 2) - 1));
      return { x, y, label, margin: label * x };
    });
    const { min, mean, variance, nmv } = summarizeMargins(points.map(({ margin }) => margin));
    return { name, points, min, mean, variance, nmv };
  });
}
