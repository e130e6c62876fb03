import { grown, zeroed } from '../../base/vectors.ts';
import type { Decoding } from '../../model/decoders/decoder.ts';
import { outputCountOf } from '../../model/decoders/decoder.ts';
import type { SolverMethod, SolverStop } from '../../model/model.ts';
import type { Boundaries } from '../decision.ts';
import type { Certificate } from '../solver/certificate.ts';

/** An output is Σ coefficients[i] · k(training row rows[i], x) + intercept; without `rows`, coefficients · x + intercept. */
export interface Boundary {
  rows?: Int32Array;
  coefficients: Float64Array;
  intercept: number;
  /** Whether single precision was enough to train it, and so to predict with it. */
  single: boolean;
}

/** One output of a model, trained. */
export interface OutputFit {
  boundary: Boundary;
  certificate: Pick<Certificate, 'objective' | 'dual' | 'gap' | 'normSquared' | 'rescale'>;
  method: SolverMethod;
  stop: SolverStop;
  /** The training rows with a non-zero coefficient, where the solver knows them. */
  support?: Int32Array;
}

/** A regression's label is centre + unit · its target. */
export interface LabelScaling {
  centre: number;
  unit: number;
}

/** One spec's trained outputs, in flat arrays: there may be half a million. One with no `stops` entry was not trained. */
export class Fits implements Boundaries {
  readonly decoding: Decoding;
  readonly stops: (SolverStop | undefined)[];
  readonly methods: SolverMethod[];
  readonly objectives: Float64Array;
  readonly duals: Float64Array;
  readonly gaps: Float64Array;
  /** ‖w‖², negative where the kernel is not positive definite. */
  readonly normsSquared: Float64Array;
  readonly intercepts: Float64Array;
  readonly starts: Int32Array;
  readonly ends: Int32Array;
  rows: Int32Array | undefined;
  coefficients: Float64Array;
  single = true;
  /** 1 for each training row that has a coefficient, where the solver knows them. */
  support: Uint8Array | undefined;
  /** Why an output has no fit. */
  refusal?: { output: number; reason: string };
  readonly #trainingRows: number;
  readonly #scaling: LabelScaling;
  #used = 0;

  /** `terms` is how many coefficients to make room for at first. */
  constructor(decoding: Decoding, trainingRows = 0, terms = 0, scaling: LabelScaling = { centre: 0, unit: 1 }) {
    const count = outputCountOf(decoding);
    this.decoding = decoding;
    this.stops = new Array(count).fill(undefined);
    this.methods = new Array(count).fill('descent');
    [this.objectives, this.duals, this.gaps, this.normsSquared, this.intercepts] = zeroed(5, count);
    [this.starts, this.ends] = [new Int32Array(count), new Int32Array(count)];
    this.coefficients = new Float64Array(terms);
    this.#trainingRows = trainingRows;
    this.#scaling = scaling;
  }

  add(output: number, { boundary, certificate, method, stop, support }: OutputFit): void {
    const { rows, coefficients } = boundary;
    this.#open(output, coefficients.length, rows !== undefined);
    if (rows) this.rows?.set(rows, this.#used);
    for (let at = 0; at < coefficients.length; at++)
      this.coefficients[this.#used++] = this.#scaling.unit * coefficients[at];
    this.ends[output] = this.#used;
    this.intercepts[output] = this.#scaling.centre + this.#scaling.unit * boundary.intercept;
    this.single &&= boundary.single;
    this.stops[output] = stop;
    this.methods[output] = method;
    this.objectives[output] = certificate.objective;
    this.duals[output] = certificate.dual;
    this.gaps[output] = certificate.gap;
    this.normsSquared[output] = certificate.normSquared * certificate.rescale ** 2;
    if (!support) return;
    this.support ??= new Uint8Array(this.#trainingRows);
    for (let at = 0; at < support.length; at++) this.support[support[at]] = 1;
  }

  /**
   * Adds the boundary of a problem that descent has solved on the rows of two lists, whose coefficients start at
   * `values[from]`. The kernel's constant `offset` carries a penalized intercept. The caller adds the certificate.
   */
  addSolved(
    output: number,
    lists: readonly Int32Array[],
    values: Float64Array,
    from: number,
    intercept: number,
    offset: number,
  ): void {
    this.#open(output, lists[0].length + lists[1].length, true);
    this.support ??= new Uint8Array(this.#trainingRows);
    const { coefficients, support } = this;
    const rows = this.rows as Int32Array;
    const { centre, unit } = this.#scaling;
    let used = this.#used;
    let total = 0;
    for (let side = 0, place = from; side < 2; side++) {
      const list = lists[side];
      for (let at = 0; at < list.length; at++) {
        const value = values[place++];
        if (value === 0) continue;
        total += value;
        support[list[at]] = 1;
        rows[used] = list[at];
        coefficients[used++] = unit * value;
      }
    }
    this.#used = used;
    this.ends[output] = used;
    this.intercepts[output] = centre + unit * (intercept + offset * total);
    this.stops[output] = 'converged';
  }

  #open(output: number, terms: number, hasRows: boolean): void {
    this.starts[output] = this.#used;
    this.coefficients = grown(this.coefficients, this.#used + terms);
    if (hasRows && !(this.rows && this.rows.length >= this.coefficients.length))
      this.rows = grown(this.rows ?? new Int32Array(0), this.coefficients.length);
  }
}
