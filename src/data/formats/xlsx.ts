import { type CellObject, read, SSF, type WorkBook, type WorkSheet } from '@e965/xlsx';
import { dataError, type InputError } from '../../base/errors.ts';
import { interruptibly } from '../../base/interruptible.ts';
import { checkTableSize } from '../../base/limits.ts';
import { describeValue, listed } from '../../base/messages.ts';
import { DAY, isoText, SERIAL_EPOCH } from '../cells/dates.ts';
import type { Cell } from '../cells/numbers.ts';
import { tidyCell } from '../cells/numbers.ts';
import type { ParseOptions } from './options.ts';
import { sheetFromGrid } from './sheet.ts';
import type { TableSource } from './source.ts';
import { filledCount, type Grid } from './split.ts';
import { checkTextSize } from './text.ts';
import { typedSheet } from './typed-sheet.ts';
import type { Archive } from './zip.ts';

export async function parseXlsx(archive: Archive, options: ParseOptions): Promise<TableSource> {
  const { source } = archive;
  const book = await openWorkbook(archive);
  const names = book.SheetNames;
  const candidates =
    options.sheet === undefined
      ? names.filter((_, at) => !book.Workbook?.Sheets?.[at]?.Hidden)
      : [findSheet(names, options.sheet, source)];
  const workings = {
    epoch: SERIAL_EPOCH + (book.Workbook?.WBProps?.date1904 ? 1462 * DAY : 0),
    isUncalculated: /fullCalcOnLoad="(?:1|true)"/.test(new TextDecoder().decode(await archive.read('xl/workbook.xml'))),
  };
  let chosen: { name: string; grid: Grid } | undefined;
  // A cover sheet of notes has no two rows of several cells.
  for (const name of candidates) {
    const grid = interruptibly(archive.bytes.length, () => gridOf(book.Sheets[name], source, workings));
    const isTable = grid.rows.filter((row) => filledCount(row) > 1).length > 1;
    if (isTable || !chosen?.grid.rows.length) chosen = { name, grid };
    if (isTable) break;
  }
  if (!chosen) throw dataError(`${source} is empty: it has no visible sheet.`);
  const sheet = sheetFromGrid(chosen.grid, source, 'row', options);
  if (candidates.length > 1)
    sheet.notices.push(`Read the sheet "${chosen.name}" of ${source}; choose another with \`sheet\`.`);
  return typedSheet({ ...sheet, hasSerials: true }, options.decimal);
}

async function openWorkbook({ source, bytes, sizes, read: unpack }: Archive): Promise<WorkBook> {
  // SheetJS unpacks every member, and checks neither its size nor its checksum.
  for (const [name, size] of sizes) {
    if (name.endsWith('.xml')) checkTextSize(source, size);
    await unpack(name);
  }
  try {
    // Without WTF it would pass over a sheet that it cannot parse.
    const settings = { dense: true, sheetStubs: true, cellText: false, cellHTML: false, cellNF: true, WTF: true };
    return interruptibly(bytes.length, () => read(bytes, settings));
  } catch (cause) {
    throw dataError(`${source} is a damaged workbook. Open it in a spreadsheet program and save it.`, { cause });
  }
}

function findSheet(names: readonly string[], wanted: string | number, source: string): string {
  const named = names.find((name) => typeof wanted === 'string' && name.toLowerCase() === wanted.toLowerCase());
  const sheet = named ?? names[Number(wanted) - 1];
  if (sheet !== undefined) return sheet;
  throw dataError(
    `${source} has no sheet ${describeValue(wanted)} for \`sheet\`. Its sheets are ${listed(names.map(describeValue))}.`,
  );
}

/** A format with [h] or [m] shows a length of time. */
const showsDate = (format: string): boolean =>
  format !== 'General' && format !== 'undefined' && SSF.is_date(format) && !/\[[hms]+\]|^mm:ss/i.test(format);

/** An error such as #N/A is a missing value, and any other is a stray word. */
function cellValue({ t: type, v: value, z: format }: CellObject, epoch: number): Cell {
  if (type === 'n' && showsDate(String(format)))
    return isoText(epoch + 1000 * Math.round((Number(value) * DAY) / 1000)) || '#VALUE!';
  if (type === 'e') return value === 0x2a ? '#N/A' : '#VALUE!';
  if (typeof value === 'boolean') return value ? 'TRUE' : 'FALSE';
  return Number.isFinite(value) ? (value as number) : tidyCell(String(value));
}

function gridOf(
  sheet: WorkSheet | undefined,
  source: string,
  { epoch, isUncalculated }: { epoch: number; isUncalculated: boolean },
): Grid {
  const grid = { rows: [] as Cell[][], lines: [] as number[] };
  let width = 0;
  const noResult = (place: string): InputError =>
    dataError(
      `${source}, ${place}: the formula has no stored result. Open the workbook in a spreadsheet program and save it.`,
    );
  // Programs that cannot calculate store 0 for every formula, and ask the next one to calculate.
  let [firstFormula, hasResults] = ['', !isUncalculated];
  (sheet?.['!data'] as CellObject[][] | undefined)?.forEach((cells, at) => {
    const row: Cell[] = [];
    for (const [column, cell] of Object.entries(cells)) {
      if (cell.f !== undefined) {
        const place = `row ${at + 1}, column ${Number(column) + 1}`;
        if (cell.t === 'z') throw noResult(place);
        firstFormula ||= place;
        hasResults ||= cell.v !== 0;
      }
      if (cell.t !== 'z' && cell.v !== '') row[Number(column)] = cellValue(cell, epoch);
    }
    if (row.length === 0) return;
    width = Math.max(width, row.length);
    checkTableSize(source, grid.rows.push(row), width);
    grid.lines.push(at + 1);
  });
  if (firstFormula && !hasResults) throw noResult(firstFormula);
  return { ...grid, rows: grid.rows.map((cells) => Array.from({ length: width }, (_, j) => cells[j] ?? '')) };
}
