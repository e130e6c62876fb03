import { MAX_COLUMNS } from '../../base/limits.ts';
import { describeValue } from '../../base/messages.ts';
import { range } from '../../base/vectors.ts';
import type { TaskName } from '../../model/targets.ts';
import type { ModelFile } from './model-file.ts';
import { taskField } from './model-file.ts';
import type { TextReader } from './text.ts';

const LOGISTIC = ['L2R_LR', 'L1R_LR', 'L2R_LR_DUAL'];
const HINGE = ['L2R_L2LOSS_SVC_DUAL', 'L2R_L2LOSS_SVC', 'L2R_L1LOSS_SVC_DUAL', 'L1R_L2LOSS_SVC', 'MCSVM_CS'];

type Fields = { solver_type: string; label: number[] } & Record<'nr_class' | 'nr_feature' | 'bias' | 'rho', number>;

function taskOf(type: string): TaskName | undefined {
  if (LOGISTIC.includes(type) || HINGE.includes(type)) return 'classification';
  if (type === 'ONECLASS_SVM') return 'anomaly';
  return /^L2R_L[12]LOSS_SVR(?:_DUAL)?$/.test(type) ? 'regression' : undefined;
}

function readSolver(text: TextReader): string {
  const type = text.word();
  return taskOf(type) ? type : text.damaged(`${describeValue(type)} is no solver_type`);
}

export function readLiblinear(text: TextReader): ModelFile {
  const { need } = text.header<Fields>(
    {
      solver_type: () => readSolver(text),
      nr_class: () => text.classCount(),
      label: (above) => text.labels(above.need('nr_class')),
      nr_feature: () => text.whole('the number of features', 1, MAX_COLUMNS - 1),
      bias: () => text.finite('the bias'),
      rho: () => text.finite('rho'),
    },
    'w',
  );
  const [type, width, bias] = [need('solver_type'), need('nr_feature'), need('bias')];
  const task = taskOf(type) as TaskName;
  const labels = task === 'classification' ? need('label') : [];
  const outputs = labels.length > 2 ? labels.length : 1;
  // Crammer and Singer's method writes two weights a line for two classes, and LIBLINEAR predicts by the first alone.
  const perLine = type === 'MCSVM_CS' ? labels.length : outputs;
  const lines = width + Number(bias >= 0);
  if (lines * perLine > text.bytes.length) text.damaged(`the file is too short for ${lines} lines of weights`);

  const weights = new Float64Array(outputs * width);
  const intercepts = new Float64Array(outputs);
  for (let line = 0; line < lines; line++) {
    text.startLine('another line of weights');
    for (let output = 0; output < perLine; output++) {
      const weight = text.finite('a weight');
      if (output >= outputs) continue;
      if (line < width) weights[output * width + line] = weight;
      else intercepts[output] = weight * bias;
    }
    text.endLine();
  }
  text.endFile();
  if (task === 'anomaly') intercepts[0] -= need('rho');
  return {
    spec: { model: 'liblinear', type, ...taskField(task), kernel: 'linear', probability: LOGISTIC.includes(type) },
    labels,
    supportVectors: null,
    features: range(width).map((column) => column + 1),
    decision: { weights, intercepts },
  };
}
