import { optionError } from '../base/errors.ts';
import { counted, describeValue, listed } from '../base/messages.ts';
import type { Views } from '../data/preparation/views.ts';
import { sharesLeftAt } from '../model/abstention.ts';
import { quantileAt } from '../model/averaged-quantiles.ts';
import { leastMarginsByClass } from '../model/class-margins.ts';
import { internalsOf } from '../model/internals.ts';
import type { Model, PredictOptions } from '../model/model.ts';
import type { Predictions } from '../model/predictions.ts';
import { bestMargins } from '../model/predictions.ts';
import type { HeldOutRecord } from '../model/reference.ts';
import type { Spread } from '../model/spread.ts';
import { intervalsOf, placeOfCoverage } from '../model/spread.ts';

// How far to trust each answer: intervals, sets of classes, and rows that fit no class. All rest on held-out rows.

function checkShare(option: string, share: number): void {
  if (!(typeof share === 'number' && share > 0 && share < 1))
    throw optionError(`\`${option}\`: expected a number between 0 and 1 but found ${describeValue(share)}.`);
}

/** What a model keeps of its held-out rows, once it is known that `coverage` can be asked of it. */
function heldOutFor(model: Model, coverage: number): HeldOutRecord {
  checkShare('coverage', coverage);
  if (model.task === 'anomaly')
    throw optionError("`coverage` is for classes and regression. A detector's `contamination` does its job.");
  const { heldOut } = internalsOf(model).reference;
  if (!heldOut)
    throw optionError('`coverage` needs held-out margins, and this model has none. Train it with `keepMargins: true`.');
  return heldOut;
}

export function intervalsAt(model: Model, coverage: number): (found: Predictions) => [number, number][] {
  const { spread, spreadInGroups } = heldOutFor(model, coverage) as HeldOutRecord & { spread: Spread };
  const place = placeOfCoverage(spread, coverage);
  const placeInGroups = spreadInGroups ? placeOfCoverage(spreadInGroups, coverage) : -1;
  if (place >= 0)
    return ({ scores, views, groupPlaces }) => {
      const ofAny = intervalsOf(spread, place, scores, views as Views);
      if (!(spreadInGroups && groupPlaces && placeInGroups >= 0)) return ofAny;
      const ofKnown = intervalsOf(spreadInGroups, placeInGroups, scores, views as Views);
      return ofAny.map((interval, row) => (groupPlaces[row] < 0 ? interval : ofKnown[row]));
    };
  const most = Math.floor(1000 * (1 - spread.misses[0]) + 1e-9) / 1000;
  throw optionError(`\`coverage\` can be at most ${most}, since the model's held-out rows tell no more.`);
}

/** Tells which rows fit no class. That share of ordinary rows is among them. */
export function abstainingAt(model: Model, share: number): (found: Predictions) => boolean[] {
  checkShare('abstain', share);
  const { reference } = internalsOf(model);
  if (model.task !== 'classification') throw optionError('`abstain` is for classes. Leave it out.');
  if (!reference.abstention)
    throw optionError('`abstain` needs held-out margins, and this model has none. Train it with `keepMargins: true`.');
  const least = quantileAt(reference.abstention.best, share);
  // An empty text has a margin of 0, which the lowest quantiles may not reach.
  return (found) => Array.from(bestMargins(found, model.classes.length), (best) => best < least || best === 0);
}

/** The margin that a new row's truth falls under with the chance `miss` times `left`, by split conformal prediction. */
function leastMargin(margins: Float64Array, miss: number, left: number): number {
  const rank = (margins.length + 1) * miss + 1e-9;
  if (rank >= 1) return margins[Math.min(Math.max(1, Math.floor(rank * left)), margins.length) - 1];
  const most = Math.floor((1000 * margins.length) / (margins.length + 1)) / 1000;
  throw optionError(
    `\`coverage\` can be at most ${most}, since the model keeps ${counted(margins.length, 'held-out margin')}.`,
  );
}

/** Tells whether a row's set holds a class for which it has that score. Classes with too few held-out rows are named. */
export function setsAt(
  model: Model,
  coverage: number,
  { onNotice }: PredictOptions,
): (found: Predictions) => (row: number, index: number, score: number) => boolean {
  const [{ margins, byClass }, miss] = [heldOutFor(model, coverage), 1 - coverage];
  const { left: table } = internalsOf(model).reference.abstention ?? {};
  const [left, abstaining] = table ? [sharesLeftAt(table, miss), abstainingAt(model, miss / 2)] : [];
  const overall = leastMargin(margins as Float64Array, miss, left?.[0] || 1);
  const own = byClass ? leastMarginsByClass(byClass, miss, overall, left?.subarray(1)) : [];
  const few = model.classes.filter((_, index) => own[index]?.isRough).map(describeValue);
  if (few.length > 0)
    onNotice?.(
      `Too few rows of ${listed(few)} were held out to promise that \`coverage\` for ${few.length === 1 ? 'that class' : 'those classes'}.`,
    );
  return (found) => {
    const fitsNone = abstaining?.(found);
    return (row, index, score) =>
      score >= (own[index]?.least ?? overall) && !(fitsNone?.[row] && left?.[index + 1] !== 0);
  };
}
