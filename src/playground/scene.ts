import { deriveSeed } from '../base/random.ts';

/** In a plane from −1 to 1 each way. Its frame never moves, so a new point rescales nothing. */
export interface Place {
  x: number;
  y: number;
}

export interface Point extends Place {
  side: 0 | 1;
  /** Its place in the preset, or in a file's sample. A point that the user added has none. */
  row?: number;
}

export interface Axis {
  name: string;
  /** The values that −1 and 1 stand for. */
  domain: [low: number, high: number];
}

export interface Scene {
  points: Point[];
  /** The column of a file that the classes are of. */
  label?: string;
  classes: [string, string];
  axes: [across: Axis, up: Axis];
}

/** In the order of their fits, the quickest first. */
export const MODELS = ['svm', 'ldm', 'auto'] as const;
export type ModelName = (typeof MODELS)[number];

const PRESET_POINTS = 120;

const uniform = (...keys: number[]): number => (deriveSeed(0, ...keys) + 0.5) / 2 ** 32;
/** Box and Muller's. */
const normal = (...keys: number[]): number =>
  Math.sqrt(-2 * Math.log(uniform(...keys, 0))) * Math.cos(2 * Math.PI * uniform(...keys, 1));
const clamped = (value: number): number => Math.max(-0.97, Math.min(0.97, value));

/** `sign` is the class as ±1, `along` is uniform on 0..1, and `a` and `b` are normal. */
type Shape = (sign: number, along: number, a: number, b: number) => [x: number, y: number];

function drawn(shape?: Shape): Scene {
  const points = Array.from({ length: shape ? PRESET_POINTS : 0 }, (_, at): Point => {
    const side = at % 2 === 0 ? 0 : 1;
    const [x, y] = (shape as Shape)(2 * side - 1, uniform(at, 2), normal(at, 0), normal(at, 1));
    return { x: clamped(x), y: clamped(y), side, row: at };
  });
  const axis: Axis = { name: '', domain: [-1, 1] };
  return { points, classes: ['blue', 'orange'], axes: [axis, axis] };
}

export const PRESETS: Record<string, Scene> = {
  'two clouds': drawn((sign, _, a, b) => [0.36 * sign + 0.2 * a + 0.07 * b, -0.3 * sign + 0.24 * a - 0.06 * b]),
  'overlapping clouds': drawn((sign, _, a, b) => [0.25 * sign + 0.27 * a, -0.15 * sign + 0.27 * b]),
  moons: drawn((sign, along, a, b) => [
    sign * (0.27 + 0.54 * Math.cos(Math.PI * along)) + 0.05 * a,
    sign * (0.14 - 0.62 * Math.sin(Math.PI * along)) + 0.05 * b,
  ]),
  rings: drawn((sign, along, a) => {
    const radius = 0.5 + 0.23 * sign + 0.07 * a;
    return [radius * Math.cos(2 * Math.PI * along), radius * Math.sin(2 * Math.PI * along)];
  }),
  none: drawn(),
};

export const distance = (a: Place, b: Place): number => Math.hypot(a.x - b.x, a.y - b.y);

export const hasBothSides = (points: Point[]): boolean => points.some(({ side }) => side !== points[0].side);

/** A point of `side` that has strayed most of the way to the other class, as in Figure 2 of Zhou's paper. */
export function outlierOf(points: Point[], side: Point['side']): Point {
  const [own, others] = [true, false].map((isOwn) => points.filter((point) => (point.side === side) === isOwn));
  const from = own[deriveSeed(1, points.length) % own.length];
  const to = others.reduce((nearest, point) => (distance(point, from) < distance(nearest, from) ? point : nearest));
  return { x: from.x + 0.85 * (to.x - from.x), y: from.y + 0.85 * (to.y - from.y), side };
}
