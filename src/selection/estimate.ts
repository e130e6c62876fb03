import { marginQuantile } from '../margin/index.ts';
import type { Measure } from '../model/metrics.ts';
import type { Labelled } from '../model/targets.ts';
import { choose, classCounts, meanOverFolds, type Rule } from './cross-validation.ts';
import type { FoldScore, Measured } from './fold-task.ts';
import { meanAndStd, meanOf } from './statistics.ts';
import type { TaskData } from './task.ts';

/** With more folds than this, neighbouring ones are taken together. */
const BLOCKS = 5;

/** Pearson's χ² against equal shares lies within two deviations of its mean. */
function mayBeEven(counts: readonly number[]): boolean {
  const expected = meanOf(counts);
  const freedom = counts.length - 1;
  return (
    counts.reduce((total, count) => total + (count - expected) ** 2 / expected, 0) <
    freedom + 2 * Math.sqrt(2 * freedom)
  );
}

/**
 * For each fold, the scores there of the candidates that win on some other folds, as in the bootstrap bias correction
 * of Tsamardinos, Greasidou and Borboudakis (2018). Under half of the folds choose, since one fold's model was
 * trained on the others, so the more folds choose, the more they know of those that score.
 */
function winnersByFold(candidates: readonly Measured[][], rule: Rule): Measured[] {
  const blocks = Math.min(BLOCKS, candidates[0].length);
  const unseen = candidates[0].map((): Measured[] => []);
  for (let size = 1; size <= blocks / 2; size++) {
    for (let first = 0; first < blocks; first++) {
      const chooses = (fold: number): boolean => (first + fold) % blocks < size;
      const means = candidates.map((scores) => meanOverFolds(scores.filter((_, fold) => chooses(fold))));
      for (const [fold, score] of candidates[choose(means, rule)].entries())
        if (!chooses(fold)) unseen[fold].push(score);
    }
  }
  return unseen.map(meanOverFolds) as Measured[];
}

/**
 * What the winner of a search will score on new rows, from each candidate's scores by fold, with no further training.
 * The folds that choose still know a little of the others. So the winners' gain g over the median candidate counts
 * only as far as it stands out from its standard error s: as g − s²/g, which is Breiman's garrote.
 */
export function unseenEstimate(
  byFold: readonly FoldScore[][],
  rule: Rule,
  metric: Measure,
  whole: TaskData<Labelled>,
): number {
  const trained = byFold.filter((scores): scores is Measured[] => scores.every((score) => !('failure' in score)));
  if (trained.length === 1) return (meanOverFolds(trained[0]) as Measured).value;
  const winners = winnersByFold(trained, rule);
  const estimateOf = (name: 'value' | 'balanced'): number => {
    const medians = winners.map((_, fold) =>
      marginQuantile(
        trained.map((scores) => scores[fold][name] as number),
        0.5,
      ),
    );
    const { mean: gain, std } = meanAndStd(winners.map((score, fold) => (score[name] as number) - medians[fold]));
    return meanOf(medians) + (gain > 0 ? Math.max(0, gain - std ** 2 / winners.length / gain) : gain);
  };
  if (whole.task === 'regression') return estimateOf('value');
  // Stratified folds all share whatever majority a class has by luck, and a model that leans to it gets no credit here.
  const hasLuckyMajority = metric === 'accuracy' && !whole.data.weights && mayBeEven(classCounts(whole));
  const foldsHoldEveryClass = Math.min(...classCounts(whole)) >= winners.length;
  const estimate = estimateOf('value');
  return hasLuckyMajority && foldsHoldEveryClass ? Math.min(estimate, estimateOf('balanced')) : estimate;
}
