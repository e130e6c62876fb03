import { dataError, limitError } from '../../base/errors.ts';
import { checkHeapCells, MAX_HEAP_ROWS } from '../../base/limits.ts';
import { describeValue } from '../../base/messages.ts';

export interface Attribute {
  readonly name: string;
  readonly numeric: boolean;
  /** A nominal attribute's values, as declared. */
  readonly values?: readonly string[];
}

/** A row's values, with `null` for `?`. A sparse row also has their columns. */
export interface ArffRow {
  readonly line: number;
  readonly values: readonly (string | null)[];
  readonly indices?: readonly number[];
  readonly weight?: number;
}

/** The escapes are bounded, since the matcher's stack grows with them. */
const QUOTED = String.raw`'[^'\\]*(?:\\.[^'\\]*){0,99999}'|"[^"\\]*(?:\\.[^"\\]*){0,99999}"`;
const ATTRIBUTE = new RegExp(String.raw`^@attribute\s+(${QUOTED}|[^\s{]+)\s*(.*)$`, 'i');
const TOKEN = new RegExp(String.raw`${QUOTED}|%.*|[,{}]|[^\s,{}%]+`, 'g');
const ESCAPES: Readonly<Record<string, string>> = { n: '\n', r: '\r', t: '\t' };

export function parseArffSyntax(text: string, source: string): { attributes: Attribute[]; rows: ArffRow[] } {
  const attributes: Attribute[] = [];
  const rows: ArffRow[] = [];
  const lines = text.split('\n', MAX_HEAP_ROWS + 1);
  if (lines.length > MAX_HEAP_ROWS)
    throw limitError(`${source} has more than ARFF's limit of ${MAX_HEAP_ROWS} rows. Save it as CSV.`);
  let [inData, cells] = [false, 0];
  for (let i = 0; i < lines.length; i++) {
    const line = lines[i].trim();
    const place = `${source}, line ${i + 1}`;
    if (line === '' || line[0] === '%') continue;
    cells += 1 + line.length / 4;
    checkHeapCells(source, cells);
    if (inData) rows.push(parseRow(line, i + 1, attributes.length, place));
    else if (/^@data\b/i.test(line)) inData = true;
    else if (/^@attribute\b/i.test(line)) {
      const parts = [tokensOf(line)];
      // A list of values may run over several lines.
      const isOpen = (): boolean => !parts[parts.length - 1].includes('}');
      while (parts[0].includes('{') && isOpen() && i + 1 < lines.length && !lines[i + 1].trim().startsWith('@'))
        parts.push(tokensOf(lines[++i]));
      attributes.push(parseAttribute(parts.length > 1 ? parts.flat().join(' ') : line, place));
    } else if (line[0] !== '@') {
      throw dataError(
        `${place}: expected @attribute or @data but found ${describeValue(line)}. A comment starts with %.`,
      );
    }
  }
  if (!inData || attributes.length === 0) {
    throw dataError(`${source} has no ${inData ? '@attribute' : '@data'} line, so it is not a whole ARFF file.`);
  }
  return { attributes, rows };
}

function tokensOf(text: string): string[] {
  const tokens: string[] = text.match(TOKEN) ?? [];
  if (tokens.at(-1)?.startsWith('%')) tokens.pop();
  return tokens;
}

function unquote(token: string): string {
  if (token.length < 2 || (token[0] !== "'" && token[0] !== '"') || token.at(-1) !== token[0]) return token;
  return token.slice(1, -1).replace(/\\(.)/g, (_, character: string) => ESCAPES[character] ?? character);
}

/** The tokens between commas. Where there is no comma, blanks part the fields. */
function fieldsOf(tokens: readonly string[], blanksPart: boolean): string[][] {
  if (blanksPart && !tokens.includes(',')) return tokens.map((token) => [token]);
  const fields: string[][] = tokens.length > 0 ? [[]] : [];
  for (const token of tokens) {
    if (token === ',') fields.push([]);
    else fields[fields.length - 1].push(token);
  }
  return fields;
}

function fieldValue(field: readonly string[]): string | null {
  if (field.length === 1) return field[0] === '?' ? null : unquote(field[0]);
  return field.length === 0 ? null : field.join(' ');
}

function parseAttribute(line: string, place: string): Attribute {
  const [, quotedName = '', type = ''] = ATTRIBUTE.exec(line) ?? [];
  const name = unquote(quotedName);
  if (/^(?:numeric|real|integer)\b/i.test(type)) return { name, numeric: true };
  if (/^(?:string|date)\b/i.test(type)) return { name, numeric: false };
  const tokens = tokensOf(type);
  if (tokens[0] === '{' && tokens.at(-1) === '}') {
    return {
      name,
      numeric: false,
      values: fieldsOf(tokens.slice(1, -1), true).map((field) => fieldValue(field) ?? '?'),
    };
  }
  throw dataError(`${place}: an attribute is numeric, string, date or {a,b}, but found ${describeValue(type)}.`);
}

function parseRow(text: string, line: number, width: number, place: string): ArffRow {
  const tokens = tokensOf(text);
  let weight: number | undefined;
  if (tokens.length > 3 && tokens.at(-1) === '}' && tokens.at(-3) === '{') {
    weight = Number(tokens.splice(-3)[1]);
    if (!(weight >= 0 && Number.isFinite(weight))) throw dataError(`${place}: a weight must be a number of 0 or more.`);
  }
  if (tokens.at(-1) === ',') tokens.pop();
  if (tokens[0] !== '{') {
    const values = fieldsOf(tokens, true).map(fieldValue);
    if (values.length === width) return { line, values, weight };
    throw dataError(
      `${place}: expected ${width} values, one an attribute, but found ${values.length}. Write ? for a missing one.`,
    );
  }
  if (tokens.at(-1) !== '}') throw dataError(`${place}: the sparse row has no closing }. The file may be cut off.`);
  const fields = fieldsOf(tokens.slice(1, -1), false).sort((a, b) => Number(a[0]) - Number(b[0]));
  const indices = fields.map((field) => Number(field[0]));
  const bad = fields.findIndex(
    (field, k) => field.length < 2 || !/^\d+$/.test(field[0]) || indices[k] >= width || indices[k] === indices[k - 1],
  );
  if (bad < 0) return { line, indices, values: fields.map((field) => fieldValue(field.slice(1))), weight };
  throw dataError(
    `${place}: expected a new index from 0 to ${width - 1} and a value, but found ${describeValue(fields[bad].join(' '))}.`,
  );
}
