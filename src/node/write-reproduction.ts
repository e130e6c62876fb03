import { join } from 'node:path';
import type { Reproduction } from '../experiments/studies/study.ts';
import type { Document } from '../report/document.ts';
import { writeAtomically, writeTogether } from './write-file.ts';

/** The result goes first, so that it outlives any failure to draw it. */
export async function writeReproduction<Findings>(
  folder: string,
  result: Reproduction<Findings>,
  documentOf: (result: Reproduction<Findings>) => Document,
): Promise<void> {
  await writeAtomically(join(folder, 'result.json'), `${JSON.stringify(result)}\n`);
  const { reproductionDocument } = await import('../report/reproduction.ts');
  const { documentFiles } = await import('../report/formats/files.ts');
  const files = Object.entries(documentFiles(reproductionDocument(result, documentOf(result))));
  await writeTogether(Object.fromEntries(files.map(([name, content]) => [join(folder, name), content])));
}
