import * as Plot from '@observablehq/plot';
import type { MarginProfile } from '../margin/describe.ts';
import { bars, commonAxes, errorSide, marginScale } from '../report/margin-axes.ts';
import { COLOURS } from '../report/series.ts';
import type { Axis, Place, Point, Scene } from './scene.ts';
import type { Fit } from './solve.ts';

const FRAME = { width: 360, marginLeft: 54, marginRight: 16, style: { fontSize: '12px' } };
const PLANE = { ...FRAME, height: 350, marginTop: 24, marginBottom: 40 };
const LONGEST_NAME = 42;

const inUnits = ({ domain: [low, high] }: Axis, place: number): number => low + ((place + 1) / 2) * (high - low);

function contours({ axes: [across, up] }: Scene, field: number[], options: Plot.ContourOptions): Plot.Markish {
  const cells = Math.sqrt(field.length);
  const [[x1, x2], [y1, y2]] = [across.domain, up.domain];
  return Plot.contour(field, { width: cells, height: cells, x1, x2, y1, y2, value: Plot.identity, ...options });
}

function regions(scene: Scene, { field, earlierField }: Fit): Plot.Markish[] {
  const negated = field.map((score) => -score);
  const line = { stroke: 'currentColor', thresholds: [0] };
  return [
    [negated, field].map((scores, side) =>
      contours(scene, scores, { thresholds: [0, 1], fill: COLOURS[side], fillOpacity: 0.12 }),
    ),
    contours(scene, field, { ...line, thresholds: [-1, 1], strokeDasharray: '6 5', strokeOpacity: 0.75 }),
    earlierField &&
      contours(scene, earlierField, { ...line, strokeDasharray: '0.1 5', strokeWidth: 2.2, strokeLinecap: 'round' }),
    contours(scene, field, { ...line, strokeWidth: 2, className: 'boundary' }),
  ];
}

/** `fresh` points are ringed. */
export function plane(scene: Scene, fresh: Point[], fit: Fit | undefined): Element {
  const [across, up] = scene.axes;
  const axis = ({ name, domain }: Axis): Plot.ScaleOptions => ({
    domain,
    label: name.length > LONGEST_NAME ? `${name.slice(0, LONGEST_NAME - 1)}…` : name,
    labelArrow: false,
    ticks: 3,
    // Plot gives either form as many digits as tell the ticks apart.
    tickFormat: Math.abs(Math.log10(Math.max(-domain[0], domain[1]))) > 3.5 ? 's' : undefined,
  });
  const place = { x: ({ x }: Point) => inUnits(across, x), y: ({ y }: Point) => inUnits(up, y) };
  return Plot.plot({
    ...PLANE,
    ariaLabel: 'The points and the boundary',
    x: { ...axis(across), labelAnchor: 'center' },
    y: axis(up),
    color: { type: 'identity' },
    marks: [
      fit && regions(scene, fit),
      // A contour closes along the frame, which is drawn over it.
      Plot.frame({ stroke: 'var(--paper)', strokeWidth: 4 }),
      Plot.frame({ stroke: 'var(--muted)', className: 'frame' }),
      Plot.dot(scene.points, {
        ...place,
        r: scene.points.length > 300 ? 2.5 : 4,
        fill: ({ side }: Point) => COLOURS[side],
        stroke: 'var(--paper)',
        strokeWidth: 0.75,
        className: 'points',
      }),
      Plot.dot(fresh, { ...place, r: 8, stroke: 'var(--bad)', strokeWidth: 2 }),
    ],
  });
}

/** Where a place of the plane lies in its figure, as shares of the figure's width and height. */
export function inFigure({ x, y }: Place): [left: number, top: number] {
  const { width, height, marginLeft, marginRight, marginTop, marginBottom } = PLANE;
  return [
    (marginLeft + ((x + 1) / 2) * (width - marginLeft - marginRight)) / width,
    (marginTop + ((1 - y) / 2) * (height - marginTop - marginBottom)) / height,
  ];
}

/** One for each profile, on the same axes. */
export function histograms(profiles: MarginProfile[]): Element[] {
  const axes = commonAxes(profiles);
  const counted = profiles.map((profile) => bars(profile, axes));
  const peak = Math.max(...counted.flat().map(({ share }) => share));
  return profiles.map(({ summary }, at) =>
    Plot.plot({
      ...FRAME,
      height: 150,
      marginTop: 24,
      marginBottom: 36,
      ariaLabel: 'Histogram of margins',
      x: marginScale(axes, axes.isCut ? 'Scaled margin' : 'Margin ÷ the margins’ root mean square'),
      y: {
        type: 'sqrt',
        domain: [0, peak],
        label: 'Share of points, on a square-root scale',
        labelArrow: false,
        ticks: [0.01, 0.1, 0.3, 0.6].filter((share) => share <= peak),
        tickFormat: '.0%',
        grid: true,
      },
      marks: [
        errorSide(axes),
        Plot.rectY(counted[at], {
          x1: 'low',
          x2: 'high',
          y: 'share',
          fill: 'var(--muted)',
          insetLeft: 0.75,
          className: 'bars',
        }),
        Plot.ruleX([summary.mean], { strokeDasharray: '4 3', strokeWidth: 1.5 }),
        Plot.ruleY([0]),
      ],
    }),
  );
}
