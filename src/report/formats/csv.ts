import Papa from 'papaparse';
import { printable } from '../../base/printable.ts';

/** Text that a spreadsheet would run. A lone sign or a signed number, both common as labels, is harmless. */
const FORMULA = /^(?![-+][\d.]*$)[-+=@\t\r]/;

export function csvOf(lines: unknown[][]): string {
  return `${printable(Papa.unparse(lines, { newline: '\n', escapeFormulae: FORMULA }))}\n`;
}
