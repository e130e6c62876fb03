import type { Place, Point, Scene } from './scene.ts';

/** A point of the user's own. It remembers its class by name, since which class is blue can change. */
interface Added extends Place {
  label: Scene['label'];
  name: string;
}

/** What the user has done to the points. It holds for any columns and class that a file is drawn by. */
export interface Edits {
  added: readonly Added[];
  /** Rows of the scene. */
  removed: readonly number[];
}

export const NO_EDITS: Edits = { added: [], removed: [] };

/** A class of one label means nothing under another, so such points are hidden there. */
const addedIn = (scene: Scene, { added }: Edits): Added[] => added.filter(({ label }) => label === scene.label);

/** The added points come last. */
export function pointsOf(scene: Scene, edits: Edits): Point[] {
  return [
    ...scene.points.filter(({ row }) => !edits.removed.includes(row as number)),
    ...addedIn(scene, edits).map(({ x, y, name }): Point => ({ x, y, side: name === scene.classes[0] ? 0 : 1 })),
  ];
}

export function withPoint(scene: Scene, edits: Edits, { x, y, side }: Point): Edits {
  return { ...edits, added: [...edits.added, { x, y, label: scene.label, name: scene.classes[side] }] };
}

/** `at` is a position among `pointsOf`. */
export function withoutPoint(scene: Scene, edits: Edits, at: number): Edits {
  const points = pointsOf(scene, edits);
  const { row } = points[at];
  if (row !== undefined) return { ...edits, removed: [...edits.removed, row] };
  const gone = addedIn(scene, edits).at(at - points.length);
  return { ...edits, added: edits.added.filter((point) => point !== gone) };
}
