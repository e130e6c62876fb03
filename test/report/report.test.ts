import { expect, test, vi } from 'vitest';
import { assess } from '../../src/model/assessment.ts';
import { comparisonReport, marginReport } from '../../src/report/index.ts';
import { assessment, comparison, dataset, madeUpMargins } from './examples.ts';
import { all, parse, rowsOf, texts } from './pages.ts';

const classNames = (count: number) => Array.from({ length: count }, (_, i) => `class ${i}`);
const reportOn = (margins: number[], example = {}) =>
  marginReport({ title: 'Rows', assessments: [assessment('svm', margins, example)] });

test.each([
  ['win', 'LDM beats SVM on sonar. Held-out accuracy is 86.0% ± 3.1% for LDM and 84.0% ± 3.1% for SVM', 'p = 0.012'],
  ['tie', 'No significant difference between LDM and SVM on sonar.', 'p = 0.400'],
  ['loss', 'SVM beats LDM on sonar.', 'p < 0.001'],
] as const)('a %s is said in plain words', (outcome, words, p) => {
  const [verdict] = texts(parse(comparisonReport(comparison([dataset('sonar', outcome)]))), '.verdict');
  expect(verdict).toContain(words);
  expect(verdict).toContain(p);
});

test('several data sets are counted, and each has its section', () => {
  const page = parse(comparisonReport(comparison([dataset('a', 'win'), dataset('b', 'win'), dataset('c', 'loss')])));
  expect(texts(page, '.verdict b')).toEqual(['LDM against SVM: 2 wins, 0 ties and 1 loss']);
  expect(texts(page, 'summary h2').map((heading) => heading[0])).toEqual(['a', 'b', 'c']);
});

test('one split names no winner', () => {
  const once = comparison([dataset('sonar', 'tie')]);
  once.protocol.repeats = 1;
  expect(texts(parse(comparisonReport(once)), '.verdict b')).toEqual([
    'One split cannot tell LDM and SVM apart on sonar.',
  ]);
});

test('all histograms of a data set have the same margin axis, and neighbours the same heights', () => {
  const histograms = all(parse(comparisonReport(comparison([dataset('sonar', 'win')]))), 'svg[aria-label^=Histogram]');
  const ticks = (axis: string) => histograms.map((svg) => all(svg, `[aria-label="${axis}-axis tick label"]`).join());
  expect(histograms).toHaveLength(4);
  expect(ticks('x')[0]).toContain('>0<');
  expect(new Set(ticks('x')).size).toBe(1);
  expect(new Set(ticks('y')).size).toBe(2);
});

test('the tables hold the figures of a case worked by hand', () => {
  const scores = assess({
    name: 'scores',
    classes: ['no', 'yes'],
    truth: Int32Array.of(0, 0, 0, 1),
    predicted: Int32Array.of(1, 0, 0, 1),
    margins: [-1, 1, 2, 2],
  });
  expect(rowsOf(parse(marginReport({ title: 'Scores', assessments: [scores] })))).toEqual(
    expect.arrayContaining([
      ['scores', '75.0%', '75.0%', 'no'],
      ['scores', '4', '25.0%', '−1.000', '1.500', '2.000', '1.000', '1.500', '0.375', '−0.816'],
      ['no', '100.0%', '66.7%'],
      ['yes', '50.0%', '100.0%'],
      ['no', '2', '1'],
      ['yes', '0', '1'],
    ]),
  );
});

test('weights are named by column, the largest first, and the rest are counted', () => {
  const linear = assessment('svm', [1, 2], { columns: classNames(25) });
  const page = parse(marginReport({ title: 'Linear', assessments: [linear] }));
  expect(texts(page, 'svg[aria-label^=Largest] [aria-label="y-axis tick label"] text')).toEqual(
    linear.linearWeights?.pairs[0].weights.map(({ name }) => name),
  );
  expect(texts(page, 'main')[0]).toContain('Not shown: 5 smaller weights.');
});

test('a margin report does not say that its rows were held out', () => {
  expect(reportOn([1, -1, 2], { columns: ['a'] })).not.toMatch(/held.out|training/i);
});

test.each(['<script>1</script>', '"><img src=x>', '</title></svg><i>', '&lt;'])('%s stays text', (text) => {
  const example = { classes: [text, 'b'], columns: [text, text.repeat(9)] };
  const result = { ...comparison([dataset(text, 'win', example)]), warnings: [text], notices: [text] };
  const named = { ...assessment(text, [1, -1, 2], example), warnings: [text] };
  for (const markup of [comparisonReport(result), marginReport({ title: text, assessments: [named] })]) {
    const page = parse(markup);
    expect(all(page, 'script, img, i')).toEqual([]);
    expect(texts(page, 'h1')[0]).toContain(text);
    expect(texts(page, 'svg text')).toContain(text);
    expect(texts(page, '.confusion th')).toContain(text);
    expect(texts(page, '.warnings li')[0]).toContain(text);
  }
});

test('a page refers to nothing outside itself', () => {
  const page = comparisonReport(comparison([dataset('sonar', 'win', { columns: ['a'] })]));
  expect(page).not.toMatch(/<script|<link|\b(src|href)=|url\((?!#)|@import/);
});

test.each([
  ['equal margins', new Array(9).fill(1), {}],
  ['zero margins', [0, 0, 0], {}],
  ['one row', [-2], {}],
  ['huge margins', [-1e40, 3e40], {}],
  ['tiny margins', [-1e-40, 3e-40], {}],
  ['26 classes', madeUpMargins('svm', 'test', 500), { classes: classNames(26), columns: ['1', '2'] }],
  ['200 classes', madeUpMargins('svm', 'test', 500), { classes: classNames(200) }],
])('%s: bars are drawn, and nothing is NaN or printed', (_, margins, example) => {
  const warn = vi.spyOn(console, 'warn');
  const markup = reportOn(margins, example);
  const bars = all(parse(markup), 'svg[aria-label^=Histogram] [fill="#4269d0"] rect');
  expect(bars.length).toBeGreaterThan(0);
  for (const bar of bars) expect(Number(bar.getAttribute('width'))).toBeGreaterThan(2);
  expect(markup).not.toMatch(/NaN|undefined|Infinity|\[object/);
  expect(warn).not.toHaveBeenCalled();
  warn.mockRestore();
});

test('a report of nothing is refused', () => {
  expect(() => marginReport({ title: 'Empty', assessments: [] })).toThrow('assessments is empty');
});

test('margins of a far larger scale are drawn divided, and tabulated as they are', () => {
  const margins = madeUpMargins('svm', 'train', 80).map((margin) => 81 * margin);
  const assessments = [assessment('svm', madeUpMargins('svm', 'train', 80)), assessment('ldm', margins)];
  const page = parse(marginReport({ title: 'Two', assessments }));
  expect(texts(page, 'figcaption').join()).toContain('LDM ÷ 81');
  expect(
    Math.max(...texts(page, '[aria-label="x-axis tick label"] text').map(Number).filter(Number.isFinite)),
  ).toBeLessThan(10);
  expect(rowsOf(page).flat()).toContain(Math.max(...margins).toFixed(3));
  expect(comparisonReport(comparison([dataset('sonar', 'tie')]))).not.toContain('÷');
});

test.each([
  ['accuracy', 'auto has the best mean accuracy'],
  ['log-loss', 'SVM has the best mean log loss'],
])('of three models, the best by %s is named', (metric, words) => {
  const three = comparison([dataset('sonar', 'win')]);
  const { results } = three.datasets[0];
  results.auto = { ...results.ldm, mean: 0.9 };
  three.protocol = { ...three.protocol, metric, models: ['svm', 'ldm', 'auto'] };
  expect(texts(parse(comparisonReport(three)), '.verdict b')[0]).toContain(words);
});

test('settings are words, never JSON', () => {
  const chosen = {
    members: [
      { kind: 'trees', weight: 0.6 },
      { kind: 'kernel', weight: 0.4, landmarks: 9 },
    ],
  };
  const spec = { model: 'auto', classWeight: { rock: 2 }, probability: true, monotone: null, chosen };
  const page = parse(marginReport({ title: 'Rows', assessments: [{ ...assessment('auto', [1, -1, 2]), spec }] }));
  expect(texts(page, '.setting')).toEqual([
    'model auto',
    'class weight rock 2',
    'probability yes',
    'chosen trees 60%, kernel 40%',
  ]);
});
