import { InputError } from '../../base/errors.ts';
import { transposed } from '../../data/matrix.ts';
import { type Attribute, type ElementType, type GraphParts, type Port, type Tensor, TYPES } from './protobuf.ts';

/** A value's name in the graph. Where an operation takes one, a number stands for a constant double. */
export type Value = string;

/** Below the 2 GB of a protobuf message, and half of it because the writer's buffer doubles. */
const MAX_CONSTANT_BYTES = 2 ** 30 - 2 ** 26;

/** Builds a graph one operation at a time. */
export class Graph {
  readonly parts: GraphParts = { inputs: [], outputs: [], constants: [], operations: [], metadata: {} };
  #count = 0;
  #bytes = 0;

  /** Asking for an input again gives the same one. */
  input(port: Port): Value {
    if (!this.parts.inputs.some(({ name }) => name === port.name)) this.parts.inputs.push(port);
    return port.name;
  }

  output(port: Port, value: Value): void {
    this.parts.outputs.push(port);
    this.parts.operations.push({ kind: 'Identity', inputs: [value], output: port.name, attributes: {} });
  }

  op(kind: string, given: (Value | number)[], attributes: Record<string, Attribute> = {}): Value {
    const inputs = given.map((input) => (typeof input === 'number' ? this.doubles([input], []) : input));
    const output = `${kind}_${this.#count++}`;
    this.parts.operations.push({ kind, inputs, output, attributes });
    return output;
  }

  /** Call it before making a large array: it refuses one that the file could not hold. */
  checkRoom(values: number, bytesEach = 8): void {
    if (this.#bytes + values * bytesEach <= MAX_CONSTANT_BYTES) return;
    throw new InputError(
      'With its matrices written in full, the ONNX file would pass the limit of 1 GB. ' +
        "Compress the model, or use `format: 'libsvm'`, which keeps sparse rows sparse.",
    );
  }

  constant(type: ElementType, values: Tensor['values'], shape: readonly number[]): Value {
    const bytes = ArrayBuffer.isView(values) ? values.byteLength : 0;
    this.checkRoom(bytes, 1);
    this.#bytes += bytes;
    const name = `constant_${this.#count++}`;
    this.parts.constants.push({ name, type, shape, values });
    return name;
  }

  doubles(values: ArrayLike<number>, shape: readonly number[] = [values.length]): Value {
    return this.constant('double', values instanceof Float64Array ? values : Float64Array.from(values), shape);
  }

  integers(values: ArrayLike<number>, shape: readonly number[] = [values.length]): Value {
    return this.constant('int64', BigInt64Array.from(Array.from(values), BigInt), shape);
  }

  cast(value: Value, type: ElementType): Value {
    return this.op('Cast', [value], { to: TYPES[type] });
  }

  /** The given places along an axis; `shape` replaces that axis. */
  pick(value: Value, axis: number, places: ArrayLike<number>, shape?: readonly number[]): Value {
    return this.op('Gather', [value, this.integers(places, shape)], { axis });
  }

  /** Keeps the first axis, the rows. */
  reshape(value: Value, shape: readonly number[]): Value {
    return this.op('Reshape', [value, this.integers([0, ...shape])]);
  }

  sum(value: Value, axis: number, keepAxis = false): Value {
    return this.op('ReduceSum', [value, this.integers([axis])], { keepdims: Number(keepAxis) });
  }

  /** value · Mᵀ, for a matrix M of `rows` rows, stored row after row. */
  timesRows(value: Value, matrix: Float64Array, rows: number): Value {
    const width = matrix.length / rows;
    this.checkRoom(matrix.length);
    const turned = transposed({ data: matrix, shape: [rows, width] }).data;
    return this.op('MatMul', [value, this.doubles(turned, [width, rows])]);
  }

  /** Each row's first greatest column. */
  firstGreatest(value: Value): Value {
    return this.op('ArgMax', [value], { axis: 1, keepdims: 0 });
  }
}
