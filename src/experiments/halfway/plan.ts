import { optionError } from '../../base/errors.ts';
import { describeValue } from '../../base/messages.ts';
import { deriveSeed, shuffled } from '../../base/random.ts';
import type { NamedSet } from '../../data/named/named-set.ts';
import type { FilledNetSpec, LossName } from '../../deep/spec.ts';
import { epochsFor, fillNetSpec, LOSS_NAMES } from '../../deep/spec-schema.ts';
import type { TaskData } from '../../selection/task.ts';
import type { StudyContext } from '../study.ts';
import { type ObjectData, selectObjectRows, trainAndTest } from '../train-and-test.ts';
import { NET_KINDS, type NetKind, PAPER_PROTOCOL, PAPER_SETS, type PaperSet } from './paper.ts';

/** One row of Table 1. */
export interface NetPlan {
  kind: NetKind;
  title: string;
  spec: FilledNetSpec;
  losses: LossName[];
  trials: number;
}

export interface SetPlan {
  title: string;
  paper?: PaperSet;
  image?: NamedSet['image'];
  train: ObjectData;
  test: TaskData;
  nets: NetPlan[];
}

const TITLES = { small: 'FC-128-32', large: 'FC-500-500-2000', cnn: 'CNN' };
const QUICK_ROWS = 50;

function sizeOfRun(kind: NetKind, { full, quick, patience }: StudyContext): { epochs: number; trials: number } {
  if (quick) return { epochs: kind === 'small' ? 3 : 1, trials: kind === 'small' ? 2 : 1 };
  if (full) return PAPER_PROTOCOL;
  const usual = kind === 'cnn' ? { epochs: 8, trials: 2 } : { epochs: 40, trials: 3 };
  return patience === undefined ? usual : { ...usual, epochs: PAPER_PROTOCOL.epochs };
}

function splitOf(set: NamedSet, context: StudyContext): Pick<SetPlan, 'train' | 'test'> {
  const { seed, quick, rows = quick ? QUICK_ROWS : Number.POSITIVE_INFINITY } = context;
  const { train, test } = trainAndTest(set, rows, seed);
  if (!quick) return { train, test };
  return {
    train,
    test: selectObjectRows(test, shuffled(test.classIndex.length, deriveSeed(seed, 2)).slice(0, QUICK_ROWS)),
  };
}

export function planFor(set: NamedSet, context: StudyContext): SetPlan {
  const paper = context.ownData ? undefined : PAPER_SETS[set.name];
  const image = set.image ?? set.train.image;
  const { train, test } = splitOf(set, context);
  const { batchSize = 500, validationFraction = 0.1 } = paper ?? {};
  const layers = { small: 'fc-128-32', large: 'fc-500-500-2000', cnn: image?.[2] === 1 ? 'mnist-cnn' : 'cifar-cnn' };
  const possible = NET_KINDS.filter((kind) => image || kind !== 'cnn');
  const unknown = context.nets?.find((name) => !possible.includes(name as NetKind));
  if (unknown !== undefined)
    throw optionError(`\`nets\`: expected some of ${possible.join(', ')} but found ${describeValue(unknown)}.`);
  const stray = context.losses?.find((name) => !LOSS_NAMES.includes(name as LossName));
  if (stray !== undefined)
    throw optionError(`\`losses\`: expected some of ${LOSS_NAMES.join(', ')} but found ${describeValue(stray)}.`);
  const isWanted = (loss: LossName): boolean =>
    loss === 'softmax' || loss === 'halfway' || (context.losses?.includes(loss) ?? true);
  const nets = possible
    .filter((kind) => context.nets?.includes(kind) ?? true)
    .map((kind): NetPlan => {
      const size = sizeOfRun(kind, context);
      const isTable = !image && !context.quick;
      const { epochs = isTable ? epochsFor(train.classIndex.length, batchSize, size.epochs) : size.epochs } = context;
      const { patience } = context;
      const given = { model: 'net', layers: layers[kind], epochs, patience, batchSize, validationFraction } as const;
      const losses: LossName[] = ['softmax', 'halfway', 'mse', 'odm'];
      if (kind === 'small') losses.push('halfway-one-sided');
      // With two classes every weight is 1 anyway.
      if (kind === 'small' && train.classes.length > 2) losses.push('halfway-unweighted');
      // Pixels share one unit, so they are only centred.
      const spec = fillNetSpec({ ...given, scale: image ? 'none' : 'minmax' }, train.data.x.shape, image);
      return {
        kind,
        title: TITLES[kind],
        spec,
        losses: losses.filter(isWanted),
        trials: context.repeats ?? size.trials,
      };
    });
  return { title: paper?.title ?? set.name, paper, image, train, test, nets };
}
