export const find = <Found extends Element = HTMLElement>(selector: string): Found =>
  document.querySelector(selector) as Found;

/** Each option's value is its position. */
export function fillSelect(selector: string, names: string[], chosen: number): void {
  find(selector).replaceChildren(...names.map((name, at) => new Option(name, String(at), false, at === chosen)));
}

export const chosenIn = (selector: string): number => find<HTMLSelectElement>(selector).selectedIndex;
