import { rewordOptions } from '../base/messages.ts';

/** The flag that sets an option: `--variance-weight` for `varianceWeight`. */
export function flagOf(option: string): string {
  return `--${option.replace(/(?<=.)[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;
}

/** The options of the library whose flags are not spelled like them. */
const FLAGS: Readonly<Record<string, string>> = { rangeFile: 'range' };

function asFlag(key: string, value: string | undefined): string {
  const flag = flagOf(FLAGS[key] ?? key);
  if (value === 'false') return `--no-${flag.slice(2)}`;
  return value === undefined || value === 'true' ? flag : `${flag} ${value.replace(/^'(.*)'$/s, '$1')}`;
}

/** A message of the library's, with each option that it names as the flag that sets it. */
export const asFlags = (message: string): string => rewordOptions(message, asFlag);

/** A result whose advice names flags, for a page or a file. */
export const worded = <Result extends { warnings: string[]; notices?: string[] }>(result: Result): Result => ({
  ...result,
  warnings: result.warnings.map(asFlags),
  ...(result.notices && { notices: result.notices.map(asFlags) }),
});
