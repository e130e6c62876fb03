import { counted, describeValue } from '../../data/messages.ts';
import type { Label } from '../../data/types.ts';
import { concatenated } from '../../data/vectors.ts';
import { TOO_FEW_CLASSES } from '../../model/class-weights.ts';
import type { FitSummary } from '../../model/model.ts';
import { classPairs } from '../../model/pairs.ts';
import type { Voting } from '../../model/tally.ts';
import { hasGamma } from '../defaults.ts';
import type { FilledMachineSpec } from '../spec.ts';
import type { Duels } from './duels.ts';
import type { Boundary, DuelFit } from './trainer.ts';

const fitted = (duels: Duels): DuelFit[] => duels.filter((duel) => duel !== undefined);

/** Why these duels make no model, if they do not. */
export function failureOf(duels: Duels, classes: Label[]): string | undefined {
  if (fitted(duels).length === 0) return TOO_FEW_CLASSES;
  const pairs = classPairs(classes.length);
  for (const [pair, duel] of duels.entries()) {
    if (!duel) continue;
    const [first, second] = pairs[pair].map((index) => describeValue(classes[index]));
    if (duel.certificate.objective === Number.POSITIVE_INFINITY && Number.isFinite(duel.certificate.dual)) {
      const finding = duel.stop === 'inseparable' ? 'cannot be separated' : 'could not be separated';
      return `The classes ${first} and ${second} ${finding} with this kernel, so there is no hard margin. Use a finite --C.`;
    }
    if (!Number.isFinite(duel.boundary.intercept) || !duel.boundary.coefficients.every(Number.isFinite)) {
      return `Numbers overflowed in training ${first} against ${second}. Use --scale minmax, or a smaller --C.`;
    }
  }
  return undefined;
}

function adviceFor(spec: FilledMachineSpec, gap: number): string {
  const remedies = [
    spec.scale === 'none' && spec.kernel !== 'precomputed' && 'scale the columns (--scale minmax)',
    spec.kernel === 'poly' && 'lower --degree or --gamma',
    spec.kernel !== 'poly' && hasGamma(spec.kernel) && gap > 0.01 && 'try the default --gamma',
    spec.model === 'odm' && 'lower --lambda',
    spec.model !== 'odm' && (spec.C === 'inf' ? 'use a finite --C' : 'lower --C'),
    spec.model === 'ldm' && 'lower --variance-weight',
    gap < 0.1 && `accept this gap with --tol ${(2 * gap).toPrecision(1)}`,
  ].filter((remedy) => remedy !== false);
  return `To mend it, ${remedies.join(', or ')}.`;
}

function warningsOf(duels: DuelFit[], spec: FilledMachineSpec): string[] {
  const warnings: string[] = [];
  const where = (some: DuelFit[]): string =>
    duels.length > 1 ? ` for ${counted(some.length, 'pair')} of classes` : '';
  const diverged = duels.filter(({ stop }) => stop === 'diverged');
  if (diverged.length > 0) {
    warnings.push(
      `Training did not converge${where(diverged)}: the kernel is not positive definite on these rows, so the objective has no ` +
        `minimum. The model was fitted ${spec.model === 'odm' ? 'as an SVM' : 'without the variance term'}. Use --kernel rbf or --model svm.`,
    );
  } else if (duels.some(({ certificate }) => certificate.normSquared < -1e-9 * Math.abs(certificate.dual))) {
    warnings.push(
      'The kernel is not positive definite on these rows, so the fit may be only a local optimum. Try --kernel rbf.',
    );
  }
  const unfinished = duels.filter(({ stop }) => stop === 'slow' || stop === 'stalled');
  if (unfinished.length > 0 && spec.solver === 'asgd') {
    warnings.push(
      `Training did not converge${where(unfinished)}: after ${counted(spec.epochs ?? 0, 'epoch')} the objective still moved by more than ` +
        `the tol of ${spec.tol}. Raise --epochs or --tol, or use --solver auto if the rows fit in memory.`,
    );
  } else if (unfinished.length > 0) {
    const gap = unfinished.reduce((worst, { certificate }) => Math.max(worst, certificate.gap), 0);
    const cause = unfinished.some(({ stop }) => stop === 'slow') ? 'it was advancing too slowly' : 'it stalled';
    warnings.push(
      `Training did not converge${where(unfinished)}: ${cause}, at a duality gap of ${gap.toPrecision(2)} against a tol of ${spec.tol}. ` +
        adviceFor(spec, gap),
    );
  }
  return warnings;
}

export const allConverged = (duels: Duels): boolean => fitted(duels).every(({ stop }) => stop === 'converged');

export const boundariesOf = (duels: Duels): (Boundary | undefined)[] => duels.map((duel) => duel?.boundary);

export function votingOf(duels: Duels, classCount: number): Voting {
  const present = new Set(classPairs(classCount).flatMap((pair, index) => (duels[index] ? pair : [])));
  return { classCount, absent: [...Array(classCount).keys()].filter((index) => !present.has(index)) };
}

function countSupport(fits: DuelFit[]): number | null {
  const rows = concatenated(fits.map(({ support }) => support ?? new Int32Array(0))).sort();
  let count = 0;
  for (let at = 0; at < rows.length; at++) if (at === 0 || rows[at] !== rows[at - 1]) count++;
  return fits[0].support ? count : null;
}

export function summarizeFit(duels: Duels, spec: FilledMachineSpec, notices: string[]): FitSummary {
  const fits = fitted(duels);
  const bounded = fits.every(({ stop }) => stop !== 'diverged');
  const finite = (value: number): number | null => (bounded && Number.isFinite(value) ? value : null);
  return {
    objective: finite(fits.reduce((total, { certificate }) => total + certificate.objective, 0)),
    gap: finite(fits.reduce((worst, { certificate }) => Math.max(worst, certificate.gap), 0)),
    converged: allConverged(duels),
    supportVectors: countSupport(fits),
    warnings: warningsOf(fits, spec),
    notices,
  };
}

export function weightNormOf(duels: Duels): number | null {
  const certificate = duels.length === 1 ? duels[0]?.certificate : undefined;
  return certificate && certificate.normSquared >= 0 ? Math.sqrt(certificate.normSquared) * certificate.stretch : null;
}
