import { STYLE } from '../report/style.ts';
import { offerClasses, offerColumns, sceneOf } from './columns.ts';
import { chosenIn, fillSelect, find } from './dom.ts';
import type { Sample } from './read-table.ts';
import { distance, hasBothSides, outlierOf, type Point, PRESETS, type Scene } from './scene.ts';
import { addSliders, readSettings } from './sliders.ts';
import type { Problem } from './solve.ts';
import { MODELS, say, show } from './view.ts';
import type { Reply, Request } from './worker.ts';

/** How near a click must come to remove a point, in half-widths of the plane. */
const REACH = 0.08;

const worker = new Worker(new URL('worker.js', import.meta.url), { type: 'module' });
const send = (request: Request): void => worker.postMessage(request);
const tool = (): string => find<HTMLInputElement>('[name=tool]:checked').value;

let scene: Scene;
let note: string;
let sample: Sample;
/** The points after each change, the present ones last. */
let history: Point[][];
/** The last problem that was sent, as text. */
let asked = '';

const present = (): Point[] => history[history.length - 1];

function update(): void {
  const problem: Problem = { settings: readSettings(), points: present(), earlier: history.at(-2) ?? [] };
  const solvable = hasBothSides(problem.points);
  asked = JSON.stringify(problem);
  find<HTMLButtonElement>('#undo').disabled = history.length < 2;
  find<HTMLButtonElement>('#outlier').disabled = !solvable;
  find('#panels').ariaBusy = String(solvable);
  if (solvable) {
    send({ problem });
  } else {
    show(scene, problem);
    say('Click on either plane to add points of both classes.');
  }
}

function open(opened: Scene, text = ''): void {
  [scene, note, history] = [opened, text, [opened.points]];
  update();
}

function openPreset(): void {
  find('#columns').hidden = true;
  find<HTMLInputElement>('#file').value = '';
  open(Object.values(PRESETS)[chosenIn('#preset')]);
}

function openSample(): void {
  const { scene, note } = sceneOf(sample);
  find('#columns').hidden = false;
  find<HTMLSelectElement>('#preset').selectedIndex = -1;
  open(scene, note);
}

function change(points: Point[]): void {
  history.push(points);
  update();
}

function onPlaneClick({ currentTarget, clientX, clientY }: MouseEvent): void {
  const frame = (currentTarget as Element).querySelector('.frame')?.getBoundingClientRect();
  if (!frame) return;
  const place = {
    x: (2 * (clientX - frame.left)) / frame.width - 1,
    y: 1 - (2 * (clientY - frame.top)) / frame.height,
  };
  if (Math.max(Math.abs(place.x), Math.abs(place.y)) > 1) return;
  const [nearest] = present().toSorted((a, b) => distance(a, place) - distance(b, place));
  if (tool() !== 'remove') change([...present(), { ...place, side: tool() === '0' ? 0 : 1 }]);
  else if (nearest && distance(nearest, place) < REACH) change(present().filter((point) => point !== nearest));
}

function onReply({ data: reply }: MessageEvent<Reply>): void {
  if ('sample' in reply) {
    sample = reply.sample;
    offerColumns(sample);
    openSample();
    return;
  }
  const { problem } = reply;
  // An answer for other settings is a frame of a drag, but one for other points would be drawn on the wrong ones.
  if (problem && JSON.stringify(problem.points) !== JSON.stringify(present())) return;
  if (problem) show(scene, problem, 'fits' in reply ? reply.fits : undefined);
  const trouble = 'fits' in reply ? MODELS.flatMap((model) => reply.fits[model].warnings)[0] : reply.failure;
  say(trouble ?? note, trouble !== undefined);
  if (JSON.stringify(problem) === asked) find('#panels').ariaBusy = 'false';
}

function listenForFiles(): void {
  const read = (files?: FileList | null): unknown => files?.[0] && send({ file: files[0] });
  find<HTMLInputElement>('#file').onchange = ({ target }) => read((target as HTMLInputElement).files);
  for (const type of ['dragover', 'dragleave', 'drop'] as const) {
    document.addEventListener(type, (event) => {
      event.preventDefault();
      document.body.classList.toggle('dropping', type === 'dragover');
      if (type === 'drop') read(event.dataTransfer?.files);
    });
  }
}

document.head.prepend(Object.assign(document.createElement('style'), { textContent: STYLE }));
fillSelect('#preset', Object.keys(PRESETS), 0);
addSliders();
listenForFiles();
worker.onmessage = onReply;
worker.onerror = ({ message }) => say(`The solvers did not start: ${message ?? 'worker.js did not load'}.`, true);
find('#preset').onchange = openPreset;
find('#columns').onchange = ({ target }) => {
  if (target === find('#label')) offerClasses(sample);
  openSample();
};
find('#sliders').oninput = update;
find('#outlier').onclick = () => change([...present(), outlierOf(present(), tool() === '1' ? 1 : 0)]);
find('#undo').onclick = () => {
  history.pop();
  update();
};
for (const model of MODELS) find(`#${model} .plane`).onclick = onPlaneClick;
openPreset();
