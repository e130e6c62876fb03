import { mean } from '../support/data.ts';
import { plainKernel } from '../support/kernels.ts';

/** The paper's objective, from the model's public fields alone, and its size without the mean term. */
export function objectiveOf(model, data) {
  const { kernel, C, intercept, varianceWeight = 0, meanWeight = 0 } = model.spec;
  let norm = intercept === 'penalized' ? model.intercepts[0] ** 2 : 0;
  if (kernel === 'linear') {
    for (const weight of model.linearWeights[0].weights) norm += weight ** 2;
  } else {
    const [k, vectors, [coefficients]] = [plainKernel(kernel, model.spec), model.supportVectors, model.coefficients];
    for (const [i, a] of vectors.entries()) {
      for (let j = 0; j <= i; j++) norm += (i === j ? 1 : 2) * coefficients[i] * coefficients[j] * k(a, vectors[j]);
    }
  }
  const margins = model.margins(data);
  const [unit, centre] = [C * margins.length, mean(margins)];
  const loss = mean(margins.map((margin) => Math.max(0, 1 - margin) + 2 * varianceWeight * (margin - centre) ** 2));
  const size = norm / 2 + unit * loss;
  return { objective: size - unit * meanWeight * centre, size };
}
