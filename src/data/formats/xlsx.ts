import { type CellObject, read, type WorkBook, type WorkSheet } from '@e965/xlsx';
import { dataError } from '../../base/errors.ts';
import { checkTableSize } from '../../base/limits.ts';
import { describeValue, listed } from '../../base/messages.ts';
import { type Cell, tidyCell } from './numbers.ts';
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
  let chosen: { name: string; grid: Grid } | undefined;
  // A cover sheet of notes has no two rows of several cells.
  for (const name of candidates) {
    const grid = gridOf(book.Sheets[name], source);
    const isTable = grid.rows.filter((row) => filledCount(row) > 1).length > 1;
    if (isTable || !chosen?.grid.rows.length) chosen = { name, grid };
    if (isTable) break;
  }
  if (!chosen) throw dataError(`${source} is empty: it has no visible sheet.`);
  const sheet = sheetFromGrid(chosen.grid, source, 'row', options);
  if (candidates.length > 1)
    sheet.notices.push(`Read the sheet "${chosen.name}" of ${source}; choose another with \`sheet\`.`);
  return typedSheet(sheet, options.decimal);
}

async function openWorkbook({ source, bytes, sizes, read: unpack }: Archive): Promise<WorkBook> {
  // SheetJS unpacks every member, and checks neither its size nor its checksum.
  for (const [name, size] of sizes) {
    if (name.endsWith('.xml')) checkTextSize(source, size);
    await unpack(name);
  }
  try {
    // Without WTF it would pass over a sheet that it cannot parse.
    return read(bytes, { dense: true, sheetStubs: true, cellText: false, cellHTML: false, WTF: true });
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

/** An error such as #N/A is a missing value, and any other is a stray word. */
function cellValue({ t: type, v: value }: CellObject): Cell {
  if (type === 'e') return value === 0x2a ? '#N/A' : '#VALUE!';
  if (typeof value === 'boolean') return value ? 'TRUE' : 'FALSE';
  return Number.isFinite(value) ? (value as number) : tidyCell(String(value));
}

function gridOf(sheet: WorkSheet | undefined, source: string): Grid {
  const grid = { rows: [] as Cell[][], lines: [] as number[] };
  let width = 0;
  (sheet?.['!data'] as CellObject[][] | undefined)?.forEach((cells, at) => {
    const row: Cell[] = [];
    for (const [column, cell] of Object.entries(cells)) {
      if (cell.t === 'z' && cell.f !== undefined) {
        throw dataError(
          `${source}, row ${at + 1}, column ${Number(column) + 1}: the formula has no stored result. ` +
            'Open the workbook in a spreadsheet program and save it.',
        );
      }
      if (cell.t !== 'z' && cell.v !== '') row[Number(column)] = cellValue(cell);
    }
    if (row.length === 0) return;
    width = Math.max(width, row.length);
    checkTableSize(source, grid.rows.push(row), width);
    grid.lines.push(at + 1);
  });
  return { ...grid, rows: grid.rows.map((cells) => Array.from({ length: width }, (_, j) => cells[j] ?? '')) };
}
