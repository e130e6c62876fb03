import { createHash, type Hash } from 'node:crypto';
import type { Dataset } from '../data/dataset.ts';
import { isLabelGuessed } from '../data/schema/schema.ts';
import { asText } from '../data/schema/typing.ts';
import { type Column, cellText, isTable, type Table } from '../data/table.ts';
import { isObject } from '../model/stored.ts';

/** Node hashes at most 2 GiB at a time. */
const PIECE_BYTES = 2 ** 30;

function add(hash: Hash, value: unknown): void {
  if (ArrayBuffer.isView(value)) {
    hash.update(`${value.constructor.name} ${value.byteLength}`);
    for (let at = 0; at < value.byteLength; at += PIECE_BYTES) {
      hash.update(new Uint8Array(value.buffer, value.byteOffset + at, Math.min(PIECE_BYTES, value.byteLength - at)));
    }
  } else if (isObject(value) && !(Array.isArray(value) && !isObject(value[0]))) {
    for (const key of Object.keys(value).sort()) if (value[key] !== undefined) add(hash.update(`{${key}`), value[key]);
    hash.update('}');
  } else {
    hash.update(JSON.stringify(value));
  }
}

/** The SHA-256 of plain data, typed arrays included, whatever the order of its keys. */
export function checksumOf(value: unknown): string {
  const hash = createHash('sha256');
  add(hash, value);
  return hash.digest('hex');
}

/** A table as checksums see it. Stored journals and results name their data by this, so it may not follow `Table`. */
function checkedForm(x: Table, y: Dataset['y']): object {
  const entryOf = new Map(x.schema?.map((entry) => [entry.name, entry]));
  const formOf = (column: Column): object => {
    const { kind, name, position } = column;
    if (column.kind === 'number') {
      const { decimal, unit } = entryOf.get(name) ?? {};
      const format = unit ? { unit, decimal: decimal ?? '.' } : decimal && { decimal };
      const isSpelt = format || column.texts?.categories.some((text) => /^(?:[0+]\d|\d{16,}$)/.test(text));
      const spellings = isSpelt ? Array.from(column.values, (_, row) => cellText(column, row) ?? '') : undefined;
      return { kind, name, position, values: column.values, format, spellings };
    }
    const { categories, codes, holds, dateOrder, declared } = column;
    return {
      kind,
      name,
      position,
      categories,
      codes,
      holds,
      dateOrder,
      hasSerials: declared === 'serials' || undefined,
    };
  };
  const read = (column: Column): Column => {
    const { role, overruledBy, kind } = entryOf.get(column.name) ?? {};
    const isNumber =
      role === 'label'
        ? typeof y?.[0] === 'number'
        : kind === 'number' && (role === 'weight' || overruledBy !== undefined);
    return isNumber ? column : asText(column, { kind: 'category' });
  };
  const label = x.setAside?.find(({ name }) => entryOf.get(name)?.role === 'label')?.position;
  const setAside = x.setAside && {
    columns: x.setAside.map(read).map(formOf),
    label,
    guessed: isLabelGuessed(x.schema),
  };
  return { columns: x.columns.map(formOf), shape: x.shape, named: x.named, setAside };
}

/** Of the values, labels and weights alone: not of the file's name or layout. */
export const dataChecksum = ({ x, y, weights }: Dataset): string =>
  checksumOf({ x: isTable(x) ? checkedForm(x, y) : x, y, weights });
