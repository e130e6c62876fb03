import { counted } from '../base/messages.ts';
import { chosenIn, fillSelect } from './dom.ts';
import type { Sample } from './read-table.ts';
import type { Axis, Point, Scene } from './scene.ts';

/** The share of the plane's half-width that a file's points fill. */
const FILLED = 0.9;

const namesOf = (columns: { name: string }[]): string[] => columns.map(({ name }) => name);

export function offerClasses({ labels }: Sample): void {
  const { classes, commonest } = labels[chosenIn('#label')];
  fillSelect('#class', classes, commonest);
}

export function offerColumns(sample: Sample): void {
  const { numbers, labels } = sample;
  const named = labels.findIndex(
    ({ name }) => /^(label|class|target|y)$/i.test(name) && (name !== 'y' || numbers.length > 2),
  );
  const label = named < 0 ? labels.length - 1 : named;
  const isFeature = ({ name }: { name: string }): boolean => name !== labels[label].name && !/(^|[ _])id$/i.test(name);
  const [across = 0, up = 1] = [...numbers.keys()].filter((at) => isFeature(numbers[at]));
  fillSelect('#across', namesOf(numbers), across);
  fillSelect('#up', namesOf(numbers), up);
  fillSelect('#label', namesOf(labels), label);
  offerClasses(sample);
}

function axisOf({ name, values }: Sample['numbers'][number]): Axis {
  const present = values.filter(Number.isFinite);
  const [low, high] = [Math.min(...present), Math.max(...present)];
  const [middle, half] = [low / 2 + high / 2, (high / 2 - low / 2) / FILLED || 1];
  return { name, domain: [middle - half, middle + half] };
}

/** The chosen class against the rest, on the chosen columns. */
export function sceneOf({ source, rows, fileRows, numbers, labels }: Sample): { scene: Scene; note: string } {
  const columns = [numbers[chosenIn('#across')], numbers[chosenIn('#up')]];
  const [across, up] = columns.map(axisOf);
  const { name, values, classes } = labels[chosenIn('#label')];
  const own = classes[chosenIn('#class')];
  const placeOn = ({ domain: [low, high] }: Axis, value: number): number => (2 * (value - low)) / (high - low) - 1;
  const points = values
    .map((label, row): Point => {
      const [x, y] = [placeOn(across, columns[0].values[row]), placeOn(up, columns[1].values[row])];
      return { x: label === null ? Number.NaN : x, y, side: label === own ? 0 : 1, row };
    })
    .filter(({ x, y }) => Number.isFinite(x + y));
  const rest = classes.length > 2 ? 'the rest' : classes[1 - classes.indexOf(own)];
  const taken = rows < fileRows ? `a sample of ${rows} of its ${fileRows} rows` : counted(rows, 'row');
  const gaps = points.length < rows ? `, less ${rows - points.length} with a missing value` : '';
  return {
    scene: { points, label: name, classes: [own, rest], axes: [across, up] },
    note: `${source}: ${taken}${gaps}.`,
  };
}
