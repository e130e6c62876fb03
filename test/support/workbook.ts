import { zipSync } from 'fflate';
import { bytesOf } from '../data/helpers.ts';

const OFFICE = 'http://schemas.openxmlformats.org';
const MAIN = `xmlns="${OFFICE}/spreadsheetml/2006/main"`;
const part = (name: string, type: string) =>
  `<Override PartName="/xl/${name}.xml" ContentType="application/vnd.openxmlformats-officedocument.spreadsheetml.${type}+xml"/>`;
const link = (i: number) =>
  `<Relationship Id="r${i}" Type="${OFFICE}/officeDocument/2006/relationships/worksheet" Target="s${i}.xml"/>`;

/** The members of an xlsx file whose sheets, S0 and so on, hold these rows. Its one shared string is "R&D". */
export const workbookMembers = (...sheets: string[]): Record<string, Uint8Array> => ({
  '[Content_Types].xml': bytesOf(
    `<Types xmlns="${OFFICE}/package/2006/content-types">${part('workbook', 'sheet.main')}${part('sharedStrings', 'sharedStrings')}</Types>`,
  ),
  'xl/workbook.xml': bytesOf(
    `<workbook ${MAIN}><sheets>${sheets.map((_, i) => `<sheet name="S${i}" r:id="r${i}"/>`).join('')}</sheets></workbook>`,
  ),
  'xl/_rels/workbook.xml.rels': bytesOf(`<Relationships>${sheets.map((_, i) => link(i)).join('')}</Relationships>`),
  'xl/sharedStrings.xml': bytesOf('<sst><si><r><t>R&amp;</t></r><r><t>D</t></r><rPh><t>x</t></rPh></si></sst>'),
  ...Object.fromEntries(
    sheets.map((rows, i) => [`xl/s${i}.xml`, bytesOf(`<worksheet ${MAIN}><sheetData>${rows}</sheetData></worksheet>`)]),
  ),
});

export const workbook = (...sheets: string[]) => zipSync(workbookMembers(...sheets));
