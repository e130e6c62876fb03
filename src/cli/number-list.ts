import type { ArrayNode, MathNode } from 'mathjs';
import { InputError } from '../base/errors.ts';
import { describeValue } from '../base/messages.ts';
import { toNumber } from './flags.ts';

const MAX_RANGE_LENGTH = 10_000;
/** Others, such as `zeros`, can fill the memory from a few characters. */
const FUNCTIONS = /^(range|concat|map|pow|dot(Pow|Multiply|Divide)|exp|log(2|10)?|sqrt|abs|round|floor|ceil|min|max)$/;

const plainNumber = (text: string): number =>
  /^inf(inity)?$/i.test(text.trim()) ? Number.POSITIVE_INFINITY : toNumber(text);

/** Innermost first, so that a range is measured before anything builds it. */
function checkSize(math: typeof import('mathjs'), expression: MathNode): void {
  for (const node of expression.filter(() => true).reverse()) {
    const call = math.isFunctionNode(node) ? node : undefined;
    const isForbidden = call ? !FUNCTIONS.test(call.fn.name) : math.isAssignmentNode(node);
    if (isForbidden) throw new Error(`a grid cannot use ${call?.fn.name ?? 'an assignment'}`);
    const bounds = math.isRangeNode(node) ? [node.start, node.end, node.step] : call?.fn.name === 'range' && call.args;
    if (!bounds) continue;
    const [start, end, step = 1] = bounds.map((bound) => bound?.evaluate());
    if (!((end - start) / step <= MAX_RANGE_LENGTH))
      throw new Error(`a range may have at most ${MAX_RANGE_LENGTH} values`);
  }
}

/** A list such as `0.1,1,10`, or else a mathjs expression such as `2 .^ (-5:2:15)`. */
export async function numbers(flag: string, text: string): Promise<number[]> {
  const listed = text.split(',').map(plainNumber);
  if (!listed.some(Number.isNaN)) return listed;
  const math = await import('mathjs');
  let values: unknown[];
  try {
    const expression = math.parse(`[${text}]`);
    checkSize(math, expression);
    values = (expression as ArrayNode).items.flatMap((item) => [item.evaluate().valueOf()].flat(2));
  } catch (cause) {
    throw new InputError(
      `${flag}: ${describeValue(text)} is not a number, a list or an expression: ${(cause as Error).message}.`,
    );
  }
  if (values.length > 0 && values.every((value) => typeof value === 'number')) return values;
  throw new InputError(`${flag}: ${describeValue(text)} gives no list of real numbers.`);
}
