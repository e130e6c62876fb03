import { type CellObject, read, SSF, type WorkBook, type WorkSheet } from '@e965/xlsx';
import { dataError, type InputError, limitError } from '../../base/errors.ts';
import { interruptibly } from '../../base/interruptible.ts';
import { checkHeapCells, MAX_DOCUMENT_BYTES } from '../../base/limits.ts';
import { describeValue, listed } from '../../base/messages.ts';
import { range } from '../../base/vectors.ts';
import { DAY, isoText, SERIAL_EPOCH } from '../cells/dates.ts';
import type { Cell } from '../cells/numbers.ts';
import { clockText } from '../sources/arrow.ts';
import type { Source } from '../sources/source.ts';
import { filledCount, Grid } from './grid.ts';
import type { SourceOptions } from './options.ts';
import { sourceOfGrid } from './sheet.ts';
import type { Archive } from './zip.ts';

export async function parseXlsx(archive: Archive, options: SourceOptions): Promise<Source> {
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
    const isTable = range(Math.min(100, grid.rows)).filter((row) => filledCount(grid.cells(row)) > 1).length > 1;
    if (isTable || !chosen?.grid.rows) chosen = { name, grid };
    if (isTable) break;
  }
  if (!chosen) throw dataError(`${source} is empty: it has no visible sheet.`);
  const sheet = sourceOfGrid(chosen.grid, { source, lineWord: 'row', separator: 'cells' }, options);
  if (candidates.length > 1)
    sheet.notices.push(`Read the sheet "${chosen.name}" of ${source}; choose another with \`sheet\`.`);
  return {
    ...sheet,
    x: { ...sheet.x, columns: sheet.x.columns.map((column) => ({ declared: 'serials', ...column })) },
  };
}

async function openWorkbook({ source, bytes, sizes, read: unpack }: Archive): Promise<WorkBook> {
  // SheetJS unpacks every member, and checks neither its size nor its checksum.
  for (const [name, size] of sizes) {
    if (size > MAX_DOCUMENT_BYTES)
      throw limitError(`${source} unpacks to more than the limit of 256 MB for a workbook. Save it as CSV.`);
    await unpack(name);
  }
  try {
    // Without WTF it would pass over a sheet that it cannot parse.
    const settings = { dense: true, sheetStubs: true, cellText: false, cellHTML: false, cellNF: true, WTF: true };
    const book = interruptibly(bytes.length, () => read(bytes, settings));
    // It knows the dates that are built in for East Asia and Thailand only where it also formats each cell, which is slow.
    const ids: number[] = Object(book).Styles?.CellXf?.map((style: object) => Object(style).numFmtId) ?? [];
    const hasOwnDates = ids.some((id) => (id >= 27 && id <= 36) || (id >= 50 && id <= 81));
    return hasOwnDates ? read(bytes, { ...settings, cellText: true }) : book;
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
  format !== 'General' && SSF.is_date(format) && !/\[[hms]+\]|^mm:ss/i.test(format);

/** An error such as #N/A is a missing value, and any other is a stray word. */
function cellValue({ t: type, v: value, z: format, w: shown = '' }: CellObject, epoch: number): Cell {
  if (type === 'n' && (format === undefined ? /\d[/:]\d/.test(shown) : showsDate(String(format)))) {
    const time = 1000 * Math.round((Number(value) * DAY) / 1000);
    return (time >= 0 && time < DAY ? clockText(time) : isoText(epoch + time)) || '#VALUE!';
  }
  if (type === 'e') return value === 0x2a ? '#N/A' : '#VALUE!';
  if (typeof value === 'boolean') return value ? 'TRUE' : 'FALSE';
  return Number.isFinite(value) ? (value as number) : String(value);
}

function gridOf(
  sheet: WorkSheet | undefined,
  source: string,
  { epoch, isUncalculated }: { epoch: number; isUncalculated: boolean },
): Grid {
  const rows: Cell[][] = [];
  let [count, width] = [0, 0];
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
        if (cell.t === 'z' || cell.v === undefined) throw noResult(place);
        firstFormula ||= place;
        hasResults ||= cell.v !== 0;
      }
      if (cell.t !== 'z' && cell.v !== '') row[Number(column)] = cellValue(cell, epoch);
    }
    if (row.length === 0) return;
    width = Math.max(width, row.length);
    rows[at] = row;
    checkHeapCells(source, ++count * width);
  });
  if (firstFormula && !hasResults) throw noResult(firstFormula);
  // A merged cell's value holds for each of its rows. One that only spans columns is a title or a note.
  for (const { s: from, e: to } of sheet?.['!merges'] ?? []) {
    const value = rows[from.r]?.[from.c];
    for (const row of rows.slice(from.r + 1, to.r + 1)) if (row && value !== undefined) row[from.c] ??= value;
  }
  const grid = new Grid(source, count);
  for (const at of Object.keys(rows).map(Number)) grid.addRow(at + 1, rows[at], width);
  return grid;
}
