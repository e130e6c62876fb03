import { brief } from '../report/format.ts';
import { find } from './dom.ts';
import type { Settings } from './solve.ts';

/** A slider runs over powers of 2. One that `reachesZero` gives 0 at its left end. */
interface Slider {
  title: string;
  powers: [least: number, first: number, most: number];
  reachesZero?: boolean;
}

const SLIDERS: Record<Exclude<keyof Settings, 'kernel'>, Slider> = {
  C: { title: 'C, the cost of errors', powers: [-5, 7, 10] },
  gamma: { title: 'γ, for fine detail', powers: [-5, -3, 7] },
  varianceWeight: { title: 'λ₁, for a low variance', powers: [-9, 0, 5], reachesZero: true },
  meanWeight: { title: 'λ₂, for a high mean', powers: [-9, -4, 3], reachesZero: true },
};

export function addSliders(): void {
  for (const [id, { title, powers }] of Object.entries(SLIDERS)) {
    const [min, value, max] = powers;
    const input = Object.assign(document.createElement('input'), { id, type: 'range', min, max, step: 0.25, value });
    const label = Object.assign(document.createElement('label'), { className: 'slider', htmlFor: id });
    label.append(title, document.createElement('output'), input);
    find('#sliders').append(label);
  }
}

/** Reads the controls, and shows their values. */
export function readSettings(): Settings {
  const kernel = find<HTMLSelectElement>('#kernel').value as Settings['kernel'];
  find<HTMLInputElement>('#gamma').disabled = kernel === 'linear';
  const values = Object.entries(SLIDERS).map(([id, { powers, reachesZero }]) => {
    const input = find<HTMLInputElement>(`#${id}`);
    const value = reachesZero && input.valueAsNumber === powers[0] ? 0 : 2 ** input.valueAsNumber;
    input.ariaValueText = brief(Number(value.toPrecision(3)));
    (input.previousElementSibling as HTMLOutputElement).value = input.ariaValueText;
    return [id, value];
  });
  return { kernel, ...Object.fromEntries(values) };
}
