import { existsSync, readdirSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { temporaryFolder } from '../support/folder.ts';
import { cliJson, root } from '../support/processes.ts';

const raw = `${root}../shared/data/raw/`;
const folder = temporaryFolder();

const trainingFlags: Record<string, string[]> = {
  // The largest file; a kernel LDM on it would take as long as all the others.
  'bank.csv.gz': ['--kernel', 'linear'],
  'wdbc.data': ['--label', '2'],
  'kaggle-breast-cancer.csv': ['--label', 'diagnosis'],
  'fruit_data_with_colors.txt': ['--label', 'fruit_name', '--ignore', '1,3'],
  'Corel5k-test-sparse.arff': ['--label', '500', '--ignore', '501-873'],
};

describe('public files (skipped without ../shared/data/raw)', () => {
  if (!existsSync(raw)) return void test.skip('every file is trained on and predicted');

  test.concurrent.each(readdirSync(raw))('predict repeats the accuracy of train on %s', async (name) => {
    const model = folder.path(`${name}.model`);
    const trained = await cliJson([
      'train',
      raw + name,
      '--model',
      'ldm',
      ...(trainingFlags[name] ?? []),
      '--out',
      model,
    ]);
    const part = name.endsWith('.npz') ? ['--sheet', 'train'] : [];
    const { labels, accuracy } = await cliJson(['predict', model, raw + name, ...part]);
    expect([trained.converged, labels.length, accuracy]).toEqual([true, trained.rows, trained.train.accuracy]);
    expect(accuracy).toBeGreaterThan(0.5);
  });
});
