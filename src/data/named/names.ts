import { dataError } from '../../base/errors.ts';
import { describeValue } from '../../base/messages.ts';

/** The sets by group. The first group is in the order of Zhang and Zhou's table. */
export const GROUPS = {
  uci: [
    'promoters',
    'planning-relax',
    'colic',
    'parkinsons',
    'colic.ORIG',
    'sonar',
    'vote',
    'house',
    'heart',
    'breast-cancer',
    'haberman',
    'vehicle',
    'clean1',
    'wdbc',
    'isolet',
    'credit-a',
    'austra',
    'australian',
    'fourclass',
    'german',
  ],
  images: ['mnist', 'smallnorb', 'cifar10'],
  libsvm: [
    'heart_scale',
    'a9a',
    'w8a',
    'ijcnn1-partial',
    'cod-rna.std',
    'phishing',
    'mushrooms',
    'svmguide1',
    'splice',
    'pendigits',
    'letter',
    'satimage',
    'reuters-acq',
    'rcv1-piece',
    'news20-pcmac',
    'skin_nonskin',
    'covtype-piece',
  ],
} as const;

export type Group = keyof typeof GROUPS;

export type SetName<Of extends Group = Group> = (typeof GROUPS)[Of][number];

export const SET_NAMES: readonly SetName[] = Object.values(GROUPS).flat();

export function checkedName(name: string): SetName {
  const known = SET_NAMES.find((candidate) => candidate === name);
  if (known) return known;
  throw dataError(`There is no data set named ${describeValue(name)}. The names are ${SET_NAMES.join(', ')}.`);
}

export function isIn<Of extends Group>(group: Of, name: string): name is SetName<Of> {
  return (GROUPS[group] as readonly string[]).includes(name);
}

export function groupOf(name: SetName): Group {
  if (isIn('uci', name)) return 'uci';
  return isIn('images', name) ? 'images' : 'libsvm';
}

/** A set's name, a group's, or `all`. */
export function setsNamed(name: string): readonly SetName[] {
  if (name === 'all') return SET_NAMES;
  return Object.hasOwn(GROUPS, name) ? GROUPS[name as Group] : [checkedName(name)];
}
