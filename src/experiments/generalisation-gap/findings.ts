import type { Judgement } from '../claims.ts';
import { verdictOn } from '../claims.ts';
import { FAMILIES, type Family } from './population.ts';
import { CONTROLS, type Control, type Member, PREDICTORS, type Predictor, scoreOf } from './prediction.ts';

/** The models of one family on one data set. */
export interface Population {
  set: string;
  family: Family;
  members: (Member & { rows: number; noise: number; settings: string })[];
  scores: Record<Predictor, Record<Control, number>>;
}

export interface GapFindings {
  populations: Population[];
}

/** A statistic predicts the gap if it removes this share of the squared error. */
export const USEFUL_SCORE = 0.25;

export function scoresOf(members: readonly Member[]): Population['scores'] {
  const ofPredictor = (predictor: Predictor) =>
    Object.fromEntries(CONTROLS.map((control) => [control, scoreOf(members, control, predictor)]));
  return Object.fromEntries(PREDICTORS.map((each) => [each, ofPredictor(each)])) as Population['scores'];
}

export function gapClaims(populations: readonly Population[]): Judgement[] {
  return FAMILIES.flatMap((family) => {
    const own = populations.filter((population) => population.family === family);
    const layers = family === 'nets' ? "the layers' quartiles" : "the margins' quartiles";
    /** The predictor must beat its rival, or without one be useful, on every set. */
    const judge = (claim: string, control: Control, predictor: Predictor, rival?: Predictor): Judgement => {
      const pairs = own.map(({ scores }) => [
        scores[predictor][control],
        rival ? scores[rival][control] : USEFUL_SCORE,
      ]);
      const figures = pairs.map(([score, bar], at) => `${own[at].set} ${score.toFixed(2)} against ${bar.toFixed(2)}`);
      const known = control === 'withinGroups' ? 'within groups' : 'beyond the group and the training error';
      return {
        claim: `in ${family}, ${claim}`,
        verdict: verdictOn(pairs.map(([score, bar]) => score > bar)),
        evidence: `R² on unseen models, ${known}: ${figures.join('; ')}.`,
      };
    };
    return [
      judge(
        'the mean and the variance predict the gap {better|no better} than the minimum',
        'withinGroups',
        'meanAndVariance',
        'min',
      ),
      judge('the NMV {predicts|does not predict} the gap', 'withinGroups', 'nmv'),
      judge(
        `${layers} predict the gap {better|no better} than the mean and the variance`,
        'withinGroups',
        'layers',
        'meanAndVariance',
      ),
      judge(
        'the mean and the variance say {much|little} that the training error does not',
        'beyondTrainError',
        'meanAndVariance',
      ),
      judge(`${layers} say {much|little} that the training error does not`, 'beyondTrainError', 'layers'),
    ];
  });
}
