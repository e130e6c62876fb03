import { zipSync } from 'fflate';
import { bytesOf } from '../data/helpers.ts';

/** The members of an xlsx file whose sheets, S0 and so on, hold these rows. Its one shared string is "R&D". */
export const workbookMembers = (...sheets: string[]): Record<string, Uint8Array> => ({
  'xl/workbook.xml': bytesOf(
    `<workbook>${sheets.map((_, i) => `<sheet name="S${i}" r:id="r${i}"/>`).join('')}</workbook>`,
  ),
  'xl/_rels/workbook.xml.rels': bytesOf(sheets.map((_, i) => `<Relationship Id="r${i}" Target="s${i}.xml"/>`).join('')),
  'xl/sharedStrings.xml': bytesOf('<sst><si><r><t>R&amp;</t></r><r><t>D</t></r><rPh><t>x</t></rPh></si></sst>'),
  ...Object.fromEntries(sheets.map((rows, i) => [`xl/s${i}.xml`, bytesOf(`<sheetData>${rows}</sheetData>`)])),
});

export const workbook = (...sheets: string[]) => zipSync(workbookMembers(...sheets));
