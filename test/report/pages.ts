import { parseHTML } from 'linkedom';

export const parse = (page: string) => parseHTML(page).document;
export const all = (root: ParentNode, selector: string) => Array.from(root.querySelectorAll(selector));
export const texts = (root: ParentNode, selector: string) =>
  all(root, selector).map((node) => node.textContent.replace(/\s+/g, ' ').trim());
export const rowsOf = (page: ParentNode) => all(page, 'tbody tr').map((row) => texts(row, 'th, td'));

export const subjectOf = (model) => ({ model, file: 'model.json', data: 'rows.csv' });
