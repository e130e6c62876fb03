import { Parser } from 'htmlparser2';
import { InputError } from '../errors.ts';
import { checkTableSize } from '../limits.ts';
import { describeValue, listed } from '../messages.ts';
import { type Cell, tidyCell } from './numbers.ts';
import type { ParseOptions } from './options.ts';
import { sheetFromGrid } from './sheet.ts';
import type { TableSource } from './source.ts';
import { filledCount, type Grid } from './split.ts';
import { checkTextSize } from './text.ts';
import { typedSheet } from './typed-sheet.ts';
import type { Archive } from './zip.ts';

interface Worksheet {
  readonly name: string;
  readonly path: string;
  readonly hidden: boolean;
}

interface Visitor {
  open?(tag: string, attributes: Record<string, string>): void;
  /** `text` is what stood directly before the closing tag. */
  close?(tag: string, text: string): void;
}

export function parseXlsx(archive: Archive, options: ParseOptions): TableSource {
  const { source } = archive;
  const sheets = listSheets(archive);
  const strings = sharedStrings(archive);
  const candidates =
    options.sheet === undefined ? sheets.filter(({ hidden }) => !hidden) : [findSheet(sheets, options.sheet, source)];
  let chosen: { name: string; grid: Grid } | undefined;
  // A cover sheet of notes has no two rows of several cells.
  for (const { name, path } of candidates) {
    const grid = readGrid(archive, path, strings);
    const isTable = grid.rows.filter((row) => filledCount(row) > 1).length > 1;
    if (isTable || !chosen?.grid.rows.length) chosen = { name, grid };
    if (isTable) break;
  }
  if (!chosen) throw new InputError(`${source} is empty: it has no visible sheet.`);
  const sheet = sheetFromGrid(chosen.grid, source, 'row', options);
  if (candidates.length > 1)
    sheet.notices.push(`Read the sheet "${chosen.name}" of ${source}; choose another with --sheet.`);
  return typedSheet(sheet, options.decimal);
}

function findSheet(sheets: readonly Worksheet[], wanted: string | number, source: string): Worksheet {
  const named = sheets.find(({ name }) => typeof wanted === 'string' && name.toLowerCase() === wanted.toLowerCase());
  const sheet = named ?? sheets[Number(wanted) - 1];
  if (sheet) return sheet;
  const names = listed(sheets.map(({ name }) => describeValue(name)));
  throw new InputError(`${source} has no sheet ${describeValue(wanted)} for --sheet. Its sheets are ${names}.`);
}

function walk(archive: Archive, path: string, visitor: Visitor): void {
  checkTextSize(archive.source, archive.sizes.get(path) ?? 0);
  const local = (tag: string): string => tag.slice(tag.indexOf(':') + 1);
  let text = '';
  const parser = new Parser(
    {
      onopentag(tag, attributes): void {
        text = '';
        visitor.open?.(local(tag), attributes);
      },
      ontext(part): void {
        text += part;
      },
      onclosetag(tag): void {
        visitor.close?.(local(tag), text);
      },
    },
    { xmlMode: true },
  );
  parser.end(new TextDecoder().decode(archive.read(path)));
}

function listSheets(archive: Archive): Worksheet[] {
  const paths = new Map<string, string>();
  walk(archive, 'xl/_rels/workbook.xml.rels', {
    open(tag, { Id, Target = '' }): void {
      if (tag === 'Relationship') paths.set(Id, Target.startsWith('/') ? Target.slice(1) : `xl/${Target}`);
    },
  });
  const sheets: Worksheet[] = [];
  walk(archive, 'xl/workbook.xml', {
    open(tag, attributes): void {
      const path = paths.get(attributes[Object.keys(attributes).find((key) => key.endsWith(':id')) ?? '']);
      if (tag === 'sheet' && path)
        sheets.push({ name: attributes.name, path, hidden: /hidden/i.test(attributes.state ?? '') });
    },
  });
  return sheets;
}

function sharedStrings(archive: Archive): string[] {
  const path = [...archive.sizes.keys()].find((name) => /^xl\/sharedStrings\.xml$/i.test(name));
  const strings: string[] = [];
  if (!path) return strings;
  let phonetic = false;
  walk(archive, path, {
    open(tag): void {
      if (tag === 'si') strings.push('');
      if (tag === 'rPh') phonetic = true;
    },
    close(tag, text): void {
      if (tag === 'rPh') phonetic = false;
      if (tag === 't' && !phonetic) strings[strings.length - 1] += text;
    },
  });
  return strings;
}

function readGrid(archive: Archive, path: string, strings: readonly string[]): Grid {
  const rows: Cell[][] = [];
  const lines: number[] = [];
  let row: Cell[] = [];
  let [line, column, width] = [0, -1, 0];
  let cell = { type: 'n', text: '', formula: false };
  walk(archive, path, {
    open(tag, { r, t }): void {
      if (tag === 'row') [row, line, column] = [[], Number(r) || line + 1, -1];
      if (tag === 'f') cell.formula = true;
      if (tag !== 'c') return;
      column = columnNumber(r) ?? column + 1;
      cell = { type: t ?? 'n', text: '', formula: false };
    },
    close(tag, text): void {
      if (tag === 'v' || tag === 't') cell.text += text;
      if (tag === 'c' && cell.type === 's' && cell.text !== '' && strings[Number(cell.text)] === undefined) {
        throw new InputError(
          `${archive.source}, row ${line}, column ${column + 1}: the cell's text is missing. The workbook is damaged: save it again.`,
        );
      }
      if (tag === 'c' && cell.text !== '') row[column] = cellValue(cell.type, cell.text, strings);
      else if (tag === 'c' && cell.formula && cell.type === 'n') {
        throw new InputError(
          `${archive.source}, row ${line}, column ${column + 1}: the formula has no stored result. ` +
            'Open the workbook in a spreadsheet program and save it.',
        );
      }
      if (tag !== 'row' || row.length === 0) return;
      width = Math.max(width, row.length);
      checkTableSize(archive.source, rows.push(row), width);
      lines.push(line);
    },
  });
  return { rows: rows.map((cells) => Array.from({ length: width }, (_, j) => cells[j] ?? '')), lines };
}

/** 0 for "A7", 27 for "AB7". */
function columnNumber(reference: string | undefined): number | undefined {
  const letters = /^[A-Z]{1,3}/.exec(reference ?? '')?.[0];
  return letters ? [...letters].reduce((number, letter) => number * 26 + letter.charCodeAt(0) - 64, 0) - 1 : undefined;
}

function cellValue(type: string, text: string, strings: readonly string[]): Cell {
  if (type === 'n' && Number.isFinite(Number(text))) return Number(text);
  if (type === 'b') return text === '1' ? 'TRUE' : 'FALSE';
  const value = type === 's' ? strings[Number(text)] : text;
  return tidyCell(
    value.replace(/_x([0-9A-F]{4})_/g, (_, code: string) => String.fromCharCode(Number.parseInt(code, 16))),
  );
}
