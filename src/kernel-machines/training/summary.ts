import { counted } from '../../base/messages.ts';
import { range, sum } from '../../base/vectors.ts';
import type { Label } from '../../data/types.ts';
import { TOO_FEW_CLASSES } from '../../model/class-weights.ts';
import { contrastsOf } from '../../model/decoders/decoder.ts';
import { describeContrast } from '../../model/decoders/scheme.ts';
import type { FitSummary, SolverStop } from '../../model/model.ts';
import { hasGamma } from '../common-options.ts';
import { formulationOf } from '../formulations/all.ts';
import type { FilledMachineSpec } from '../spec.ts';
import type { Fits } from './fits.ts';

/** The outputs that were trained. */
const fitted = ({ stops }: Fits): Int32Array => range(stops.length).filter((output) => stops[output] !== undefined);

/** Why these fits make no model, if they do not. */
export function failureOf(fits: Fits, classes: readonly Label[]): string | undefined {
  const { stops, objectives, duals, intercepts, coefficients, starts, ends, decoding, refusal } = fits;
  const named = (output: number): string =>
    decoding.task === 'classification' ? ` ${describeContrast(contrastsOf(decoding)[output], classes)}` : '';
  if (refusal) return `Cannot train${named(refusal.output)}: ${refusal.reason}`;
  if (!stops.some(Boolean)) return TOO_FEW_CLASSES;
  for (let output = 0; output < stops.length; output++) {
    const isHopeless = objectives[output] === Number.POSITIVE_INFINITY && Number.isFinite(duals[output]);
    if (decoding.task === 'classification' && isHopeless) {
      const finding = stops[output] === 'inseparable' ? 'cannot be separated' : 'could not be separated';
      const both = named(output).replace(/ against (?!.* against )/, ' and ');
      return `The classes${both} ${finding} with this kernel, so there is no hard margin. Use a finite \`C\`.`;
    }
    let zero = 0 * intercepts[output];
    for (let term = starts[output]; term < ends[output]; term++) zero *= coefficients[term];
    if (zero !== 0) {
      return `Numbers overflowed in training${named(output)}. Use \`scale: 'robust'\`, or a smaller \`C\`.`;
    }
  }
  return undefined;
}

const SCALING = "scale the columns (`scale: 'robust'`)";

function adviceFor(spec: FilledMachineSpec, gap: number): string {
  const remedies = [
    spec.scale === 'none' && spec.kernel !== 'precomputed' && SCALING,
    spec.kernel === 'poly' && 'lower `degree` or `gamma`',
    spec.kernel !== 'poly' && hasGamma(spec.kernel) && gap > 0.01 && 'try the default `gamma`',
    ...formulationOf(spec).remedies(spec),
    gap < 0.1 && `accept this gap with \`tol: ${(2 * gap).toPrecision(1)}\``,
  ].filter((remedy) => remedy !== false);
  return `To mend it, ${remedies.join(', or ')}.`;
}

/** Completes "Training did not converge: …". `gap` is the worst of the problems that ended so. */
function causeOf(stop: SolverStop, spec: FilledMachineSpec, gap: number): string {
  if (stop === 'diverged') {
    const instead = spec.model === 'odm' ? 'as an SVM' : 'without the variance term';
    return (
      'the kernel is not positive definite on these rows, so the objective has no minimum. ' +
      `The model was fitted ${instead}. Use \`kernel: 'rbf'\` or \`model: 'svm'\`.`
    );
  }
  if (stop === 'imprecise') {
    return `rounding in the kernel values is larger than what they have to tell apart. ${adviceFor(spec, 1)}`;
  }
  if (spec.solver === 'asgd') {
    return stop === 'stalled'
      ? "some columns are so much longer than others that SGD stopped short. Use `solver: 'auto'`, or scale and centre them."
      : `after ${counted(spec.epochs ?? 0, 'epoch')} the objective still moved by more than the tol of ${spec.tol}. ` +
          "Raise `epochs` or `tol`, or use `solver: 'auto'` if the rows fit in memory.";
  }
  const cause = stop === 'slow' ? 'it was advancing too slowly' : 'it stalled';
  return `${cause}, at a duality gap of ${gap.toPrecision(2)} against a tol of ${spec.tol}. ${adviceFor(spec, gap)}`;
}

const worstGap = ({ gaps }: Fits, outputs: Int32Array): number =>
  outputs.reduce((worst, output) => Math.max(worst, gaps[output]), 0);

function warningsOf(fits: Fits, outputs: Int32Array, spec: FilledMachineSpec): string[] {
  const stops = new Set(fits.stops.filter((stop) => stop !== undefined && stop !== 'converged'));
  const warnings = Array.from(stops, (stop) => {
    const own = outputs.filter((output) => fits.stops[output] === stop);
    const where = outputs.length > 1 ? ` for ${own.length} of the ${outputs.length} two-class problems` : '';
    return `Training did not converge${where}: ${causeOf(stop, spec, worstGap(fits, own))}`;
  });
  if (!stops.has('diverged') && fits.normsSquared.some((norm, output) => norm < -1e-9 * Math.abs(fits.duals[output]))) {
    warnings.push(
      "The kernel is not positive definite on these rows, so the fit may be only a local optimum. Try `kernel: 'rbf'`.",
    );
  }
  return warnings;
}

export const allConverged = ({ stops }: Fits): boolean => stops.every((stop) => !stop || stop === 'converged');

export function summarizeFit(fits: Fits, spec: FilledMachineSpec, notices: string[]): FitSummary {
  const { stops, gaps, methods, objectives, support } = fits;
  const outputs = fitted(fits);
  const finite = (value: number): number | null =>
    !stops.includes('diverged') && Number.isFinite(value) ? value : null;
  const gap = worstGap(fits, outputs);
  const worst =
    outputs.find((output) => stops[output] !== 'converged') ??
    outputs.find((output) => gaps[output] === gap) ??
    outputs[0];
  return {
    objective: finite(sum(objectives)),
    gap: finite(gap),
    converged: stops[worst] === 'converged',
    supportVectors: support?.reduce((count, isUsed) => count + isUsed, 0) ?? null,
    solver: { method: methods[worst], stop: stops[worst] as SolverStop },
    warnings: warningsOf(fits, outputs, spec),
    notices,
  };
}

export function weightNormOf({ normsSquared, decoding }: Fits): number | null {
  const hasOne = decoding.task === 'classification' && normsSquared.length === 1;
  return hasOne && normsSquared[0] >= 0 ? Math.sqrt(normsSquared[0]) : null;
}
