import { deriveSeed } from '../../base/random.ts';
import { train } from '../../families/train.ts';
import type { MachineSpec } from '../../kernel-machines/spec.ts';
import { summarizeMargins } from '../../margin/index.ts';
import { meanOf } from '../../selection/statistics.ts';

type Point = [number, number];

export interface Cloud {
  x: Point[];
  y: number[];
}

/** The line normal·x + offset = 0, with a unit normal, and the distances of the points from it. */
export interface Separator {
  normal: Point;
  offset: number;
  min: number;
  mean: number;
  variance: number;
}

const MACHINES = {
  minimum: { model: 'svm', C: 'inf' },
  distribution: { model: 'ldm', C: 1, varianceWeight: 1, meanWeight: 1 },
  'soft minimum': { model: 'svm', C: 1 },
} satisfies Record<string, MachineSpec>;

export type Aim = keyof typeof MACHINES | 'mean';

export interface Scene extends Cloud {
  separators: Record<Aim, Separator>;
}

export interface SeparatorFindings {
  /** The first draw. The outliers are the last points of `noisy`. */
  clean: Scene;
  noisy: Scene;
  draws: number;
  /** By how many degrees the outliers turn each separator, on average over the draws. */
  turns: Record<Aim, number>;
}

const POINTS = 80;
const TILT = 0.5;
const tilted = ([u, v]: Point): Point => [
  u * Math.cos(TILT) - v * Math.sin(TILT),
  u * Math.sin(TILT) + v * Math.cos(TILT),
];

/** Two long ellipses side by side, one shifted along the other, so that the line between their means is no normal of the gap. */
function drawCloud(seed: number): Cloud {
  const y = Array.from({ length: POINTS }, (_, at) => (at % 2 === 0 ? -1 : 1));
  const x = y.map((side, at) => {
    const [area, turn] = [0, 1].map((word) => deriveSeed(seed, at, word) / 2 ** 32);
    const [radius, angle] = [Math.sqrt(area), 2 * Math.PI * turn];
    return tilted([0.8 * side + 2.5 * radius * Math.cos(angle), 1.3 * side + 0.6 * radius * Math.sin(angle)]);
  });
  return { x, y };
}

/** One stray point of each class, deep in the gap. The classes stay separable, so a hard margin still exists. */
const withOutliers = ({ x, y }: Cloud): Cloud => ({
  x: [...x, tilted([2.8, 0.6]), tilted([-2.8, -0.6])],
  y: [...y, -1, 1],
});

function separatorOf({ x, y }: Cloud, [a, b]: number[], intercept: number): Separator {
  const length = Math.hypot(a, b);
  const { min, mean, variance } = summarizeMargins(
    x.map(([u, v], at) => (y[at] * (a * u + b * v + intercept)) / length),
  );
  return { normal: [a / length, b / length], offset: intercept / length, min, mean, variance };
}

async function sceneOf(cloud: Cloud): Promise<Scene> {
  const { x, y } = cloud;
  // The mean distance is greatest along the mean of y·x. With classes of one size the offset is free, so it goes midway.
  const normal = [0, 1].map((axis) => meanOf(x.map((point, at) => y[at] * point[axis])));
  const separators: Partial<Scene['separators']> = {
    mean: separatorOf(cloud, normal, -meanOf(x.map(([u, v]) => normal[0] * u + normal[1] * v))),
  };
  for (const [aim, spec] of Object.entries(MACHINES)) {
    const model = await train(cloud, { ...spec, kernel: 'linear', scale: 'none', tol: 1e-8 } as MachineSpec);
    const [{ weights, intercept }] = model.linearWeights ?? [];
    separators[aim as Aim] = separatorOf(cloud, weights, intercept);
  }
  return { ...cloud, separators: separators as Scene['separators'] };
}

function degreesBetween({ normal: [a, b] }: Separator, { normal: [c, d] }: Separator): number {
  return (Math.abs(Math.atan2(a * d - b * c, a * c + b * d)) * 180) / Math.PI;
}

/** Zhou's Figures 1 and 2, which the paper only sketches, solved on random points. */
export async function findSeparators(draws: number, seed: number): Promise<SeparatorFindings> {
  const pairs: [Scene, Scene][] = [];
  for (let draw = 0; draw < draws; draw++) {
    const cloud = drawCloud(deriveSeed(seed, draw));
    pairs.push([await sceneOf(cloud), await sceneOf(withOutliers(cloud))]);
  }
  const [[clean, noisy]] = pairs;
  const turns = (Object.keys(clean.separators) as Aim[]).map((aim) => [
    aim,
    meanOf(pairs.map(([before, after]) => degreesBetween(before.separators[aim], after.separators[aim]))),
  ]);
  return { clean, noisy, draws, turns: Object.fromEntries(turns) };
}
