import { addScaled } from '../../base/vectors.ts';
import type { Dataset } from '../dataset.ts';
import { pickRows } from '../dataset.ts';
import { familiarShares } from '../encoders/words.ts';
import { selectMatrixRows } from '../matrix.ts';
import type { TextColumn } from '../table.ts';
import { isTable } from '../table.ts';
import type { Matrix } from '../types.ts';
import { codedOf, matrixOf } from './apply.ts';
import type { CodedColumn } from './coded.ts';
import { codeMatrix } from './coded.ts';
import { groupColumnOf, matchColumns } from './match.ts';
import type { Preparation } from './shape.ts';

/** Some rows, in the forms that models take. Each is made when it is first asked for, and may share the data's arrays. */
export interface Views {
  readonly count: number;
  /** Encoded, imputed and scaled: dense, or sparse where it is mostly zeros. */
  readonly matrix: Matrix;
  readonly coded: readonly CodedColumn[];
  /** The column of a guessed group whose values may get offsets, if the rows have one. */
  readonly group?: TextColumn;
  /** For rows of free text alone: how much of each the preparation knows, from 0 to 1. */
  familiarity?(areTraining: boolean): Float64Array | undefined;
  select(rows: Int32Array): Views;
  /** The same rows under another preparation, where they came from one. */
  under?(preparation: Preparation): Views;
}

/** Rows under a preparation. */
export class PreparedRows implements Views {
  readonly preparation: Preparation;
  /** Making a view adds what there is to say of it. */
  readonly notices: string[];
  readonly #data: Dataset;
  #matrix: Matrix | undefined;
  #coded: CodedColumn[] | undefined;

  constructor(preparation: Preparation, data: Dataset, notices: string[] = []) {
    this.preparation = preparation;
    this.#data = data;
    this.notices = notices;
  }

  get count(): number {
    return this.#data.x.shape[0];
  }

  get matrix(): Matrix {
    this.#matrix ??= matrixOf(this.preparation, this.#data, this.notices);
    return this.#matrix;
  }

  get coded(): CodedColumn[] {
    this.#coded ??= codedOf(this.preparation, this.#data, this.notices);
    return this.#coded;
  }

  get group(): TextColumn | undefined {
    const { x } = this.#data;
    return isTable(x) ? groupColumnOf(this.preparation.schema, x) : undefined;
  }

  familiarity(areTraining: boolean): Float64Array | undefined {
    const [{ preparation }, { x }] = [this, this.#data];
    const words = preparation.encodings.filter((encoding) => encoding.kind === 'words');
    if (words.length < preparation.width || !isTable(x)) return undefined;
    const columns = matchColumns(preparation, x, this.#data);
    return words.reduce<Float64Array>(
      (total, own) => addScaled(total, 1 / words.length, familiarShares(own, columns[own.column], areTraining)),
      new Float64Array(this.count),
    );
  }

  under(preparation: Preparation): Views {
    return new PreparedRows(preparation, this.#data, this.notices);
  }

  /** A few rows never cost a view of them all. */
  select(rows: Int32Array): Views {
    let apart: Views | undefined;
    const alone = (): Views => (apart ??= new PreparedRows(this.preparation, pickRows(this.#data, rows)));
    let matrix: Matrix | undefined;
    const picked = (): Matrix => (matrix ??= this.#matrix ? selectMatrixRows(this.#matrix, rows) : alone().matrix);
    return {
      count: rows.length,
      get matrix() {
        return picked();
      },
      get coded() {
        return alone().coded;
      },
      get group() {
        return alone().group;
      },
      familiarity: (areTraining) => alone().familiarity?.(areTraining),
      under: (preparation) => new PreparedRows(preparation, pickRows(this.#data, rows)),
      select: (some) => this.select(some.map((at) => rows[at])),
    };
  }
}

/** Rows that are a matrix already. */
export const viewsOfMatrix = (matrix: Matrix): Views => ({
  count: matrix.shape[0],
  matrix,
  get coded() {
    return codeMatrix(matrix);
  },
  select: (rows) => viewsOfMatrix(selectMatrixRows(matrix, rows)),
});
