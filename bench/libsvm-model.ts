import { readFileSync } from 'node:fs';
import type { SparseMatrix } from '../src/data/types.ts';
import { readModelFile } from '../src/interchange/imported/open.ts';
import type { Expansion } from '../src/kernel-machines/decision.ts';
import { classPairs, pairOf } from '../src/model/pairs.ts';
import type { Prepared } from './datasets.ts';

/** A LIBSVM model on the data's own columns, with its duels in our order and positive for the greater label. */
export function readLibsvmModel(path: string, { classes, train }: Prepared): Omit<Expansion, 'precision'> {
  const { labels, features, decision } = readModelFile(readFileSync(path));
  const { positions, terms, intercepts } = decision as Expansion;
  const basis = (decision as Expansion).basis as SparseMatrix<Float64Array, Int32Array>;
  const duels = classPairs(labels.length).map((pair) => {
    const [one, other] = pair.map((own) => classes.indexOf(labels[own]));
    return { place: pairOf(one, other, classes.length), sign: Math.sign(one - other) };
  });
  const turned = new Float64Array(duels.length);
  for (const [duel, { place, sign }] of duels.entries()) turned[place] = sign * intercepts[duel];
  const shape = [basis.shape[0], train.matrix.shape[1]] as const;
  return {
    basis: { ...basis, indices: basis.indices.map((column) => features[column] - 1), shape },
    positions,
    terms: {
      starts: terms.starts,
      outputs: terms.outputs.map((duel) => duels[duel].place),
      coefficients: terms.coefficients.map((value, term) => value * duels[terms.outputs[term]].sign),
    },
    intercepts: turned,
  };
}
