import { find } from './dom.ts';
import { inFigure } from './figures.ts';
import type { Place } from './scene.ts';

/** In half-widths of the plane. */
const STEP = 0.05;
const ARROWS: Record<string, Place> = {
  ArrowLeft: { x: -1, y: 0 },
  ArrowRight: { x: 1, y: 0 },
  ArrowUp: { x: 0, y: 1 },
  ArrowDown: { x: 0, y: -1 },
};

/** The keyboard's place, which all the planes share. */
let cursor: Place;

function moveCursor({ x, y }: Place): void {
  cursor = { x: Math.max(-1, Math.min(1, x)), y: Math.max(-1, Math.min(1, y)) };
  const [left, top] = inFigure(cursor);
  find('#panels').style.cssText = `--left: ${100 * left}%; --top: ${100 * top}%`;
}

/** Calls `act` for a click on a plane, or for Enter or Space at the cursor, which the arrow keys move. */
export function listenOn(plane: HTMLElement, act: (place: Place, isByKey: boolean) => void): void {
  moveCursor({ x: 0, y: 0 });
  Object.assign(plane, {
    tabIndex: 0,
    role: 'application',
    ariaLabel: 'The plane. Arrow keys move the cursor, and Enter adds or removes a point.',
  });
  plane.onclick = ({ clientX, clientY }) => {
    const frame = plane.querySelector('.frame')?.getBoundingClientRect();
    if (!frame) return;
    const place = {
      x: (2 * (clientX - frame.left)) / frame.width - 1,
      y: 1 - (2 * (clientY - frame.top)) / frame.height,
    };
    if (Math.max(Math.abs(place.x), Math.abs(place.y)) <= 1) act(place, false);
  };
  plane.onkeydown = (event) => {
    const [arrow, step] = [ARROWS[event.key], event.shiftKey ? 5 * STEP : STEP];
    if (arrow) moveCursor({ x: cursor.x + step * arrow.x, y: cursor.y + step * arrow.y });
    else if (event.key === 'Enter' || event.key === ' ') act(cursor, true);
    else return;
    event.preventDefault();
  };
}
