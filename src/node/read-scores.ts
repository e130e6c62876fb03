import type { FileOptions } from '../data/formats/options.ts';
import { parseSource } from '../data/formats/parse.ts';
import { type ScoredLabels, scoresFromTable } from '../data/formats/scores.ts';
import { readBytes } from './read-bytes.ts';

/** Reads a table with a `label` column and either one `score` column or one column a class, named after it. */
export async function readScores(path: string, options: FileOptions = {}): Promise<ScoredLabels> {
  return scoresFromTable(await parseSource(await readBytes(path), options), options);
}
