import { printable } from '../../base/printable.ts';
import { type Block, type Cell, type Document, type TableBlock, textOf } from '../document.ts';

function escaped(text: string): string {
  return printable(text)
    .replace(/\s+/g, ' ')
    .replace(/[\\`*_[\]<>|&~$#]/g, '\\$&')
    .replace(/^(\d*)([-+.)])(?= )/, '$1\\$2');
}

function cellOf(cell: Cell): string {
  const text = escaped(textOf(cell));
  return typeof cell !== 'string' && cell.tone === 'win' ? `**${text}**` : text;
}

function tableOf({ caption, head, groups = [], rows, keys = 1, prose }: TableBlock): string {
  // Markdown has no cell that spans columns, so a group's title goes before each of its headings.
  const titles = groups.flatMap(([title, columns]) => new Array<string>(columns).fill(title));
  const lines = [
    head.map((text, at) => escaped(titles[at] ? `${titles[at]}: ${text}` : text)),
    head.map((_, at) => (prose || at < keys ? '---' : '---:')),
    ...rows.map((row) => row.map(cellOf)),
  ];
  return `${escaped(caption)}\n\n${lines.map((cells) => `| ${cells.join(' | ')} |`).join('\n')}`;
}

function blockOf(block: Block): string {
  if (block.kind === 'table') return tableOf(block);
  if (block.kind === 'figure') return `${escaped(block.caption)}\n\n![${block.name}](${block.name}.svg)`;
  return `${block.kind === 'heading' ? '## ' : ''}${escaped(block.text)}`;
}

export function markdownOf({ title, summary, blocks }: Document): string {
  return `${[`# ${escaped(title)}`, escaped(summary), ...blocks.map(blockOf)].join('\n\n')}\n`;
}
