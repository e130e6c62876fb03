import { additiveMember } from './additive.ts';
import { kernelMember } from './kernel.ts';
import { linearMember } from './linear.ts';
import type { MemberKind } from './member.ts';
import { treesMember } from './trees.ts';

export const MEMBER_KINDS = {
  trees: treesMember,
  kernel: kernelMember,
  additive: additiveMember,
  linear: linearMember,
};

export type MemberName = keyof typeof MEMBER_KINDS;
export type ParametersOf<Name extends MemberName> = ReturnType<(typeof MEMBER_KINDS)[Name]['restore']>;

/** A fit of some kind. */
export type Fitted = { [Name in MemberName]: { kind: Name; parameters: ParametersOf<Name> } }[MemberName];

/** A blend's outputs are its offsets, plus each member's outputs times its weight. */
export type Member = Fitted & { weight: number };

export const kindOf = ({ kind }: { kind: MemberName }): MemberKind<unknown> => MEMBER_KINDS[kind];
