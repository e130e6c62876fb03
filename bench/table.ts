/** Prints the head of a Markdown table, and returns the function that prints a row. */
export function startTable(title: string, headings: string[]): (...cells: unknown[]) => void {
  const row = (...cells: unknown[]): void => console.log(`| ${cells.map((cell) => cell ?? '').join(' | ')} |`);
  console.log(`\n### ${title}\n`);
  row(...headings);
  row(...headings.map(() => '---'));
  return row;
}

const optional =
  (format: (value: number) => string) =>
  (value: number | undefined): string =>
    value === undefined || Number.isNaN(value) ? '' : format(value);

export const seconds = optional((value) => value.toPrecision(3));
export const whole = optional((value) => value.toFixed(0));
export const percent = optional((value) => `${(100 * value).toFixed(2)}%`);
export const thousandths = optional((value) => value.toFixed(3));
export const gap = optional((value) => value.toExponential(1));

export const ratio = (above: number | undefined, below: number | undefined): string =>
  above === undefined || below === undefined ? '' : `${(above / below).toFixed(above / below < 3 ? 2 : 1)}×`;

export const agreement = (one: unknown[] | undefined, other: unknown[] | undefined): number | undefined =>
  one && other && one.filter((label, row) => label === other[row]).length / one.length;

export const geometricMean = (values: number[]): number =>
  Math.exp(values.reduce((total, value) => total + Math.log(value), 0) / values.length);
