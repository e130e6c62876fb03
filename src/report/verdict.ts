import type { Comparison, DatasetComparison, ModelResult } from '../experiments/comparison-result.ts';
import type { Metric } from '../experiments/metrics.ts';
import { brief, counted, modelTitle, NONE, percent, withMinus } from './format.ts';
import { type Content, type Html, html } from './html.ts';
import { clipped, note, table } from './page.ts';

type Protocol = Comparison['protocol'];

const METRIC_NAMES: Record<Metric, string> = {
  accuracy: 'accuracy',
  'balanced-accuracy': 'balanced accuracy',
  f1: 'F1',
  auc: 'AUC',
};

const TEST_NAMES: Record<Protocol['test'], string> = {
  jackknife: 'a two-sided test that allows for the rows that the splits share, and for the number of models',
  'paired-t': 'a paired t-test, which names false winners since the splits share rows',
};

const metricTitle = (metric: Metric, positive: DatasetComparison['positive']): string =>
  `${METRIC_NAMES[metric]}${positive === null ? '' : ` of ${positive}`}`;

/** The head of a comparison: who won in plain words, the figures behind that, and how they were measured. */
export function verdict(comparison: Comparison): Html {
  const { protocol, datasets } = comparison;
  const sentences = protocol.models
    .slice(1)
    .map((model) => (datasets.length === 1 ? onOneDataset(model, datasets[0], protocol) : onMany(model, comparison)));
  return html`${sentences.length > 0 && html`<div class="callout verdict">${sentences}</div>`}
${resultsTable(comparison)}${note(baselinesText(comparison))}${note(protocolText(protocol))}`;
}

function onOneDataset(model: string, { name, positive, results }: DatasetComparison, protocol: Protocol): Html {
  const [first] = protocol.models;
  const [ours, theirs] = [modelTitle(model), modelTitle(first)];
  const { versusFirst } = results[model];
  const figures = `Held-out ${metricTitle(protocol.metric, positive)} is ${meanAndSpread(results[model])} for ${ours} and ${meanAndSpread(results[first])} for ${theirs}`;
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

function onMany(model: string, { protocol, datasets, winTieLoss }: Comparison): Html {
  const [ours, theirs] = [modelTitle(model), modelTitle(protocol.models[0])];
  if (protocol.repeats === 1) return html`<p><b>One split a data set cannot tell ${ours} and ${theirs} apart.</b></p>`;
  const { win, tie, loss } = winTieLoss[model];
  return html`<p><b>${ours} against ${theirs}: ${counted(win, 'win')}, ${counted(tie, 'tie')} and ${counted(loss, 'loss', 'losses')}</b>
in held-out ${METRIC_NAMES[protocol.metric]} on ${counted(datasets.length, 'data set')}.</p>`;
}

function resultsTable({ protocol, datasets }: Comparison): Html {
  const [first] = protocol.models;
  const rows = datasets.flatMap(({ name, results }) =>
    protocol.models.map((model) => [
      model === first && clipped(name),
      clipped(modelTitle(model)),
      meanAndSpread(results[model]),
      ...testCells(results[model], protocol),
    ]),
  );
  const metric = `Held-out ${METRIC_NAMES[protocol.metric]}`;
  return table(['Data set', 'Model', metric, 'Difference', 'p', `Against ${modelTitle(first)}`], rows, 2);
}

function testCells({ versusFirst }: ModelResult, { repeats }: Protocol): Content[] {
  if (versusFirst === null) return [null, null, null];
  const { difference, p, outcome } = versusFirst;
  const points = `${difference > 0 ? '+' : ''}${withMinus((100 * difference).toFixed(2))} points`;
  return repeats === 1 ? [points, NONE, NONE] : [points, pValue(p), html`<span class="${outcome}">${outcome}</span>`];
}

function baselinesText({ protocol, datasets }: Comparison): string {
  const sentences = datasets.map(({ name, baseline, positive }) => {
    const about = positive === null ? '' : `, and the metric is the ${metricTitle(protocol.metric, positive)}`;
    return `On ${name}, always answering ${baseline.label} is ${percent(baseline.accuracy)} accurate${about}.`;
  });
  return sentences.join(' ');
}

function protocolText({ repeats, testFraction, folds, seed, metric, chooseBy, test }: Protocol): string {
  const splits =
    `${counted(repeats, 'random split')} with seed ${seed}, the same for every model, holding out ` +
    `${brief(100 * testFraction)}% of the rows. Models were tuned for ${METRIC_NAMES[metric]} by ${folds}-fold ` +
    `cross-validation on a split’s training rows alone${chooseBy === 'margins' ? ', going by the held-out margins' : ''}.`;
  if (repeats === 1) return `${splits} A test needs more splits.`;
  return (
    `${splits} Figures are the mean ± the standard deviation over the splits. A win or a loss needs p < 0.05 in ` +
    `${TEST_NAMES[test]}. A tie means that the test found no difference, not that there is none.`
  );
}

function meanAndSpread({ mean, std, values }: ModelResult): string {
  return values.length > 1 ? `${percent(mean)}\u00a0±\u00a0${percent(std)}` : percent(mean);
}

function pValue(p: number): string {
  return p < 0.001 ? '<\u00a00.001' : p.toFixed(3);
}
