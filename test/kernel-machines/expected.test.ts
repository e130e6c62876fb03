import { existsSync, readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { summarizeMargins, train } from '../../src/index.ts';
import { readData } from '../../src/node/index.ts';
import { expectedFile, sample, signed } from '../support/data.ts';
import { expectClose } from '../support/expectations.ts';
import { root } from '../support/processes.ts';

const casesIn = (name) => JSON.parse(readFileSync(expectedFile(name), 'utf8')).cases;
const everyTenth = (values) => values.filter((_, row) => row % 10 === 0);
const FILES = { 'uci/sonar.csv': sample('sonar'), 'uci/heart.csv': `${root}../shared/data/uci/heart.csv` };

async function expectObjective(data, spec, objective) {
  const model = await train(data, { ...spec, tol: 1e-9 });
  expect(model.fit.converged).toBe(true);
  expect(Math.abs(model.fit.objective / objective - 1)).toBeLessThan(1e-6);
  return model;
}

describe.each(['auto', 'qp'])('solver %s equals the interior-point solution', (solver) => {
  for (const { data: file, spec, objective, everyTenthScore, margins } of casesIn('kernel-machines.json')) {
    test.skipIf(!existsSync(FILES[file]))(
      `on ${file} (heart is skipped without ../shared): ${JSON.stringify(spec)}`,
      async () => {
        const data = signed(await readData(FILES[file]));
        const model = await expectObjective(data, { ...spec, solver }, objective);
        expectClose(everyTenth(model.scores(data)), everyTenthScore, 1e-3);
        const found = { ...summarizeMargins(model.margins(data)), weightNorm: model.weightNorm };
        expectClose(
          Object.keys(margins).map((name) => found[name]),
          Object.values(margins),
          1e-3,
        );
      },
    );
  }

  test.each(casesIn('regression.json'))(
    'of $spec.model for $spec.task, $spec.kernel',
    async ({ spec, objective, everyTenthValue }) => {
      const data = await readData(expectedFile('concrete-200.csv'));
      const model = await expectObjective(data, { ...spec, solver }, objective);
      expectClose(
        everyTenth(model.scores(data)).map((score) => score + (model.fit.threshold ?? 0)),
        everyTenthValue,
        1e-3,
      );
    },
  );
});
