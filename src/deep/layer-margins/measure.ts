import { InputError } from '../../base/errors.ts';
import { batchesOf } from '../../base/vectors.ts';
import type { Driver } from '../driver.ts';
import type { Tensor, Tf } from '../tensorflow.ts';

/** How far each row lies from the boundary, in the space of one layer's values. */
export interface LayerMargins {
  /** `input`, or the layer's name. */
  layer: string;
  /**
   * One a row: the true class's lead over the best other one, divided by the length of that lead's gradient by the
   * layer's values. It is negative for an error, and infinite where the lead does not depend on the layer.
   */
  distances: number[];
  /** The square root of the layer's summed variances over the rows. */
  spread: number;
  /** The distances over the spread. They do not change when a layer is rescaled, so they compare across layers and nets. */
  margins: number[];
}

/** One pass over some rows: each row's lead, and for each layer its values and the gradient of the leads' sum by them. */
export interface Probe {
  leads: Tensor;
  values: Tensor[];
  gradients: Tensor[];
}

/** One layer's variances, gathered batch by batch (Chan, Golub and LeVeque). */
class Spread {
  #rows = 0;
  #squares = 0;
  #means: Float64Array | undefined;

  add(rows: number, means: Float32Array, squares: number): void {
    this.#means ??= new Float64Array(means.length);
    const share = rows / (this.#rows + rows);
    for (let unit = 0; unit < means.length; unit++) {
      const shift = means[unit] - this.#means[unit];
      this.#squares += shift * shift * this.#rows * share;
      this.#means[unit] += shift * share;
    }
    this.#squares += squares;
    this.#rows += rows;
  }

  get value(): number {
    return Math.sqrt(this.#squares / this.#rows);
  }
}

/** The leads; and for each layer its means, its summed squared deviations, and each row's squared gradient. */
function reduced(tf: Tf, { leads, values, gradients }: Probe): Tensor[] {
  const flat = (tensor: Tensor): Tensor => tf.reshape(tensor, [leads.size, -1]);
  const ofLayers = values.flatMap((value, at) => {
    const means = tf.mean(flat(value), 0);
    return [means, tf.sum(tf.square(tf.sub(flat(value), means))), tf.sum(tf.square(flat(gradients[at])), 1)];
  });
  return [leads, ...ofLayers];
}

/** Jiang, Krishnan, Mobahi and Bengio's margins (2019), for the layers of these names. */
export async function measureLayers(
  driver: Driver,
  names: readonly string[],
  { rows, batchRows }: { rows: number; batchRows: number },
  probe: (rows: Int32Array) => Probe,
): Promise<LayerMargins[]> {
  if (rows < 2) throw new InputError(`A layer's margins need two rows or more, but there are ${rows}.`);
  const { engine } = driver;
  const layers = names.map((layer) => ({ layer, distances: [] as number[], spread: new Spread() }));
  for (const batch of batchesOf(rows, batchRows)) {
    await driver.pause();
    const tensors = engine.run(() => engine.tf.tidy(() => reduced(engine.tf, probe(batch))));
    const [leads, ...figures] = await Promise.all(tensors.map((tensor) => driver.take(tensor)));
    for (const [at, { distances, spread }] of layers.entries()) {
      const [means, [squares], slopes] = figures.slice(3 * at);
      spread.add(batch.length, means, squares);
      for (const [row, lead] of leads.entries()) {
        if (!Number.isFinite(lead + slopes[row]))
          throw new InputError(`Row ${batch[row] + 1} gives the net values that are not finite. Check its numbers.`);
        distances.push(lead === 0 ? 0 : lead / Math.sqrt(slopes[row]));
      }
    }
  }
  return layers.map(({ layer, distances, spread: { value: spread } }) => ({
    layer,
    distances,
    spread,
    margins: distances.map((distance) => distance && distance / spread),
  }));
}

/** Rows × classes, with a 1 for each row's class. A single output has a 1 for the second class. */
export function labelsOf(tf: Tf, truth: Int32Array, rows: Int32Array, outputs: number): Tensor {
  const labels = new Float32Array(rows.length * outputs);
  for (const [at, row] of rows.entries()) {
    if (outputs === 1) labels[at] = truth[row];
    else labels[at * outputs + truth[row]] = 1;
  }
  return tf.tensor(labels, [rows.length, outputs]);
}
