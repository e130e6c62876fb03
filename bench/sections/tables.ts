import { train } from '../../src/families/train.ts';
import { evaluate } from '../../src/model/evaluation.ts';
import { metricValue } from '../../src/model/metrics.ts';
import * as show from '../table.ts';
import { tablesOf } from '../tables.ts';
import { meansOf } from './tasks.ts';

/** What today's preparation is worth to an untuned LDM, against min-max scaling with a column for every category. */
export async function benchTables(): Promise<void> {
  const row = show.startTable('Test accuracy of an untuned LDM', ['Table', 'As the papers prepare it', 'Default']);
  const results: number[][] = [];
  for await (const { name, train: rows, test } of tablesOf('classification')) {
    const models = [
      await train({ ...rows, asPublished: true }, { model: 'ldm', scale: 'minmax' }),
      await train(rows, { model: 'ldm' }),
    ];
    results.push(
      await Promise.all(models.map(async (model) => metricValue('accuracy', await evaluate(model, test, {})))),
    );
    row(name, ...results[results.length - 1].map(show.percent));
  }
  row('Mean', ...meansOf(results).map(show.percent));
}
