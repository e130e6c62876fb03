import { prepare } from '../datasets.ts';
import { engines, predictOurs, trainOurs, trainPeer } from '../programs.ts';
import * as show from '../table.ts';
import { C, libsvmSeconds } from './svm.ts';

const HEADINGS = [
  'Data',
  'C',
  'Engine',
  'LDM s',
  'Times our SVM',
  "Against LIBSVM's SVM",
  'Peak MB',
  'Gap',
  'Accuracy',
  "SVM's",
];

async function measure(title: string, cases: [name: string, C: number][]): Promise<void> {
  const row = show.startTable(title, HEADINGS);
  for (const [name, cost] of cases) {
    const data = await prepare(name);
    const isTarget = name === 'mnist-10k';
    if (isTarget && !libsvmSeconds.has(name)) libsvmSeconds.set(name, (await trainPeer('LIBSVM', data, C))?.seconds);
    for (const engine of isTarget || name === 'letter' ? engines() : engines().slice(-1)) {
      const [svm, ldm] = ['svm', 'ldm'].map((model) => {
        const fit = trainOurs(engine, data, ['--model', model, '--C', cost]);
        return { ...fit, accuracy: show.agreement(predictOurs(engine, data, fit.model).labels, data.test?.y) };
      });
      const versus = [
        show.ratio(ldm.seconds, svm.seconds),
        show.ratio(cost === C ? libsvmSeconds.get(name) : undefined, ldm.seconds),
      ];
      const quality = [show.gap(ldm.gap), show.percent(ldm.accuracy), show.percent(svm.accuracy)];
      row(name, cost, engine, show.seconds(ldm.seconds), ...versus, show.whole(ldm.megabytes), ...quality);
    }
  }
}

export const benchLdm = (): Promise<void> =>
  measure('RBF LDM with its default weights', [
    ['mnist-10k', C],
    ['mnist-20k', C],
    ['reuters-acq', C],
    ['letter', C],
    ['a9a', 1],
  ]);

/** These take minutes. */
export const benchLargeLdm = (): Promise<void> =>
  measure('RBF LDM with its default weights, on large sets', [
    ['w8a', 1],
    ['cod-rna.std', 1],
  ]);

export const benchWholeMnistLdm = (): Promise<void> => measure('RBF LDM on all of MNIST', [['mnist-60k', C]]);
