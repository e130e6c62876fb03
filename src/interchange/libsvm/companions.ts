import { crc32 } from '../../base/crc32.ts';
import type { Label } from '../../data/types.ts';

// The two files that go beside an exported model: FILE.range and FILE.labels.

/** The last line of a range file, which ties it to one model file. svm-scale stops reading at such a line. */
export const stampLine = (model: Uint8Array): string => `# for the marginkit export ${crc32(model)}`;

export const stampOf = (range: string): string | undefined =>
  /^# for the marginkit export \d+(?=\s*$)/m.exec(range)?.[0];

export const writeLabels = (classes: readonly Label[]): Uint8Array =>
  new TextEncoder().encode(classes.map((label, at) => `${at} ${JSON.stringify(label)}\n`).join(''));

/** What the labels 0, 1, … stand for. Undefined unless `writeLabels` wrote the text. */
export function readLabels(text: string): Label[] | undefined {
  const labels: Label[] = [];
  for (const [at, line] of text.trimEnd().split(/\r?\n/).entries()) {
    try {
      labels.push(JSON.parse(line.startsWith(`${at} `) ? line.slice(`${at} `.length) : ''));
    } catch {
      return undefined;
    }
  }
  const isLabel = (label: Label): boolean => typeof label === typeof labels[0] && typeof label !== 'object';
  const ascend = labels.every((label, at) => isLabel(label) && (at === 0 || labels[at - 1] < label));
  return labels.length > 1 && ascend ? labels : undefined;
}
