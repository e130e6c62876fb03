import type { MetricName } from '../model/metrics.ts';
import { isShare, metricFacts } from '../model/metrics.ts';
import type { LabelledTask } from '../selection/by-task.ts';
import type { Comparison, DatasetComparison, ModelResult } from '../selection/comparison-result.ts';
import { amount, brief, counted, decimal, listed, modelTitle, NONE, percent, withMinus } from './format.ts';
import { type Content, type Html, html } from './html.ts';
import { clipped, note, table } from './page.ts';

type Protocol = Comparison['protocol'];

const TEST_NAMES: Record<Protocol['test'], string> = {
  jackknife: 'a two-sided test that allows for the rows that the splits share, and for the number of models',
  'paired-t': 'a paired t-test, which names false winners since the splits share rows',
};

export const metricTitle = (metric: MetricName, positive: DatasetComparison['positive']): string =>
  `${metricFacts(metric).title}${positive === null ? '' : ` of ${positive}`}`;

/** The head of a comparison: who won in plain words, the figures behind that, and how they were measured. */
export function comparisonSummary(comparison: Comparison<LabelledTask>): Html {
  const { protocol, datasets } = comparison;
  const sentences = protocol.models
    .slice(1)
    .map((model) => (datasets.length === 1 ? onOneDataset(model, datasets[0], protocol) : onMany(model, comparison)));
  const leader = leaderText(comparison);
  return html`${sentences.length > 0 && html`<div class="callout verdict">${leader !== null && html`<p><b>${leader[0]}</b> ${leader[1]}</p>`}${sentences}</div>`}
${resultsTable(comparison)}${note(baselinesText(comparison))}${note(protocolText(protocol))}`;
}

/** Of three models or more, which has the best mean, and how far that has been tested. */
export function leaderText({
  protocol: { models, metric },
  datasets,
}: Comparison<LabelledTask>): [headline: string, caveat: string] | null {
  if (models.length < 3) return null;
  const { sign, title } = metricFacts(metric);
  const leaders = datasets.map(({ results }) => {
    const best = Math.max(...models.map((model) => sign * results[model].mean));
    return models.filter((model) => sign * results[model].mean === best);
  });
  const counts = models.map((model) => leaders.filter((own) => own.includes(model)).length);
  const most = Math.max(...counts);
  const names = models.filter((_, at) => counts[at] === most).map(modelTitle);
  const where = datasets.length > 1 ? ` on ${most} of ${datasets.length} data sets` : '';
  return [
    `Of the ${models.length} models, ${listed(names)} ${names.length > 1 ? 'have' : 'has'} the best mean ${title}${where}.`,
    `A lead may be chance: the tests are only of each model against ${modelTitle(models[0])}.`,
  ];
}

function onOneDataset(
  model: string,
  { name, positive, results }: DatasetComparison<LabelledTask>,
  protocol: Protocol,
): Html {
  const [first] = protocol.models;
  const [ours, theirs] = [modelTitle(model), modelTitle(first)];
  const { versusFirst } = results[model];
  const figures = `Held-out ${metricTitle(protocol.metric, positive)} is ${meanAndDeviation(results[model], protocol.metric)} for ${ours} and ${meanAndDeviation(results[first], protocol.metric)} for ${theirs}`;
  if (protocol.repeats === 1 || versusFirst === null) {
    return html`<p><b>One split cannot tell ${ours} and ${theirs} apart on ${name}.</b> ${figures}.</p>`;
  }
  const headline = {
    win: `${ours} beats ${theirs} on ${name}.`,
    tie: `No significant difference between ${ours} and ${theirs} on ${name}.`,
    loss: `${theirs} beats ${ours} on ${name}.`,
  }[versusFirst.outcome];
  const p = versusFirst.p < 0.001 ? pValue(versusFirst.p) : `= ${pValue(versusFirst.p)}`;
  return html`<p><b>${headline}</b> ${figures}, over ${counted(protocol.repeats, 'split')} (p ${p}).</p>`;
}

function onMany(model: string, { protocol, datasets, winTieLoss }: Comparison<LabelledTask>): Html {
  const [ours, theirs] = [modelTitle(model), modelTitle(protocol.models[0])];
  if (protocol.repeats === 1) return html`<p><b>One split a data set cannot tell ${ours} and ${theirs} apart.</b></p>`;
  const { win, tie, loss } = winTieLoss[model];
  return html`<p><b>${ours} against ${theirs}: ${counted(win, 'win')}, ${counted(tie, 'tie')} and ${counted(loss, 'loss', 'losses')}</b>
in held-out ${metricFacts(protocol.metric).title} on ${counted(datasets.length, 'data set')}.</p>`;
}

function resultsTable({ protocol, datasets }: Comparison<LabelledTask>): Html {
  const [first] = protocol.models;
  const names = (name: Content): Content[] => (datasets.length > 1 ? [name] : []);
  // The verdict comes before the figures, so that a narrow screen shows it.
  const rows = datasets.flatMap(({ name, results }) =>
    protocol.models.map((model) => {
      const [difference, p, outcome] = testCells(results[model], protocol);
      const measured = meanAndDeviation(results[model], protocol.metric);
      return [...names(model === first && clipped(name)), clipped(modelTitle(model)), outcome, measured, difference, p];
    }),
  );
  const head = [
    ...names('Data set'),
    'Model',
    `Against ${modelTitle(first)}`,
    `Held-out ${metricFacts(protocol.metric).title}`,
    'Difference',
    'p',
  ];
  return html`<div class="results">${table(head, rows, head.length - 4)}</div>`;
}

function testCells({ versusFirst }: ModelResult<LabelledTask>, { repeats, metric }: Protocol): Content[] {
  if (versusFirst === null) return [null, null, null];
  const { difference, p, outcome } = versusFirst;
  const points = `${difference > 0 ? '+' : ''}${isShare(metric) ? `${withMinus((100 * difference).toFixed(2))} points` : amount(difference)}`;
  return repeats === 1 ? [points, NONE, NONE] : [points, pValue(p), html`<span class="${outcome}">${outcome}</span>`];
}

function baselinesText({ protocol, datasets }: Comparison<LabelledTask>): string {
  const sentences = datasets.map(({ name, baseline, positive }) => {
    if ('mean' in baseline)
      return `On ${name}, always answering the mean, ${amount(baseline.mean)}, gives an R² of 0, an RMSE of ${amount(baseline.rmse)} and an MAE of ${amount(baseline.mae)}.`;
    const about = positive === null ? '' : `, and the metric is the ${metricTitle(protocol.metric, positive)}`;
    return `On ${name}, always answering ${baseline.label} is ${percent(baseline.accuracy)} accurate${about}.`;
  });
  return sentences.join(' ');
}

export function protocolText({ repeats, testFraction, folds, seed, metric, chooseBy, test }: Protocol): string {
  const splits =
    `${counted(repeats, 'random split')} with seed ${seed}, the same for every model, holding out ` +
    `${brief(100 * testFraction)}% of the rows. Models were tuned for ${metricFacts(metric).title} by ${folds}-fold ` +
    `cross-validation on a split’s training rows alone${chooseBy === 'margins' ? ', going by the held-out margins' : ''}.`;
  if (repeats === 1) return `${splits} A test needs more splits.`;
  return (
    `${splits} Figures are the mean ± the standard deviation over the splits. A win or a loss needs p < 0.05 in ` +
    `${TEST_NAMES[test]}. A tie means that the test found no difference, not that there is none.`
  );
}

export function meanAndDeviation({ mean, std, values }: ModelResult<LabelledTask>, metric: MetricName): string {
  const text = isShare(metric) ? percent : metric === 'r2' ? decimal : amount;
  return values.length > 1 ? `${text(mean)}\u00a0±\u00a0${text(std)}` : text(mean);
}

export function pValue(p: number): string {
  return p < 0.001 ? '<\u00a00.001' : p.toFixed(3);
}
