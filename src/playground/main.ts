import { STYLE } from '../report/style.ts';
import { offerClasses, offerColumns, sceneOf } from './columns.ts';
import { chosenIn, fillSelect, find } from './dom.ts';
import { type Edits, NO_EDITS, pointsOf, withoutPoint, withPoint } from './edits.ts';
import { listenOn } from './pointer.ts';
import type { Sample } from './read-table.ts';
import {
  distance,
  hasBothSides,
  MODELS,
  type ModelName,
  outlierOf,
  type Place,
  type Point,
  PRESETS,
  type Scene,
} from './scene.ts';
import { addSliders, readSettings } from './sliders.ts';
import type { Problem } from './solve.ts';
import { type Fits, say, setBusy, showClasses, showHistograms, showPlane } from './view.ts';
import type { Answer, Reply, Request } from './worker.ts';

/** How near a click must come to remove a point, in half-widths of the plane. */
const REACH = 0.08;

const worker = new Worker(new URL('worker.js', import.meta.url), { type: 'module' });
const send = (request: Request): void => worker.postMessage(request);
const tool = (): string => find<HTMLInputElement>('[name=tool]:checked').value;

let scene: Scene;
let note: string;
let sample: Sample;
/** The edits after each change, the present ones last. */
let history: Edits[];
/** The last problem that was put. */
let problem: Problem;
let fits: Fits;
/** The answers to that problem which have come. */
let answers: Partial<Record<ModelName, Answer>>;
/** The name of the file that is being read. */
let reading: string | undefined;
/** Why the last file was not opened. It stays up until the user does something else. */
let refusal: string | undefined;

const edits = (): Edits => history[history.length - 1];
const isSame = (a: unknown, b: unknown): boolean => JSON.stringify(a) === JSON.stringify(b);

function showStatus(): void {
  const solvable = hasBothSides(problem.points);
  const [trouble] = Object.values(answers).flatMap(({ fit, failure }) => failure ?? fit?.warnings ?? []);
  setBusy((model) => reading !== undefined || (solvable && !answers[model]));
  if (reading !== undefined) say(`Reading ${reading}…`);
  else if (refusal ?? trouble) say(refusal ?? trouble, true);
  else say(solvable ? note : 'Click on a plane to add points of both classes.');
}

function ask(): void {
  const earlier = history.length > 1 ? pointsOf(scene, history[history.length - 2]) : [];
  problem = { settings: readSettings(), points: pointsOf(scene, edits()), earlier };
  [answers, refusal] = [{}, undefined];
  if (hasBothSides(problem.points)) send({ problem });
  showStatus();
}

/** The points show at once, over the last boundaries. */
function changeTo(next: Edits[]): void {
  history = next;
  ask();
  const solvable = hasBothSides(problem.points);
  if (!solvable) fits = {};
  find<HTMLButtonElement>('#undo').disabled = history.length < 2;
  find<HTMLButtonElement>('#outlier').disabled = !solvable;
  for (const model of MODELS) showPlane(model, scene, problem, fits[model]);
  showHistograms(fits);
}

function open(opened: Scene, text = '', kept = [NO_EDITS]): void {
  [scene, note, fits] = [opened, text, {}];
  showClasses(scene);
  changeTo(kept);
}

function openPreset(): void {
  find('#columns').hidden = true;
  find<HTMLInputElement>('#file').value = '';
  open(Object.values(PRESETS)[chosenIn('#preset')]);
}

function openSample(kept?: Edits[]): void {
  const next = sceneOf(sample);
  find('#columns').hidden = false;
  find<HTMLSelectElement>('#preset').selectedIndex = -1;
  open(next.scene, next.note, kept);
}

const add = (point: Point): void => changeTo([...history, withPoint(scene, edits(), point)]);

/** Keys cannot aim as finely as a mouse, so they remove the nearest point however far it is. */
function useTool(place: Place, isByKey: boolean): void {
  const [nearest] = problem.points.toSorted((a, b) => distance(a, place) - distance(b, place));
  if (tool() !== 'remove') add({ ...place, side: tool() === '0' ? 0 : 1 });
  else if (nearest && (isByKey || distance(nearest, place) < REACH))
    changeTo([...history, withoutPoint(scene, edits(), problem.points.indexOf(nearest))]);
}

function onAnswer(answer: Answer): void {
  // An answer for other settings is a frame of a drag, but one for other points would be drawn on the wrong ones.
  if (!isSame(answer.problem.points, problem.points)) return;
  const { model, fit } = answer;
  if (isSame(answer.problem, problem)) answers[model] = answer;
  fits[model] = fit;
  showPlane(model, scene, problem, fit);
  showHistograms(fits);
}

function onReply({ data: reply }: MessageEvent<Reply>): void {
  if ('problem' in reply) onAnswer(reply);
  else if ('refusal' in reply) [reading, refusal] = [undefined, reply.refusal];
  else {
    [reading, sample] = [undefined, reply.sample];
    offerColumns(sample);
    openSample();
  }
  showStatus();
}

function listenForFiles(): void {
  const input = find<HTMLInputElement>('#file');
  const read = (): void => {
    const file = input.files?.[0];
    if (!file) return;
    reading = file.name;
    showStatus();
    send({ file });
  };
  input.onchange = read;
  // Choosing the same file again is no change, unless the choice is first cleared.
  input.onclick = () => {
    input.value = '';
  };
  for (const type of ['dragover', 'dragleave', 'drop'] as const) {
    document.addEventListener(type, (event) => {
      event.preventDefault();
      document.body.classList.toggle('dropping', type === 'dragover');
      if (type !== 'drop' || !event.dataTransfer?.files.length) return;
      input.files = event.dataTransfer.files;
      read();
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
  openSample(history);
};
find('#sliders').oninput = ask;
find('#outlier').onclick = () => add(outlierOf(problem.points, tool() === '1' ? 1 : 0));
find('#undo').onclick = () => changeTo(history.slice(0, -1));
for (const model of MODELS) listenOn(find(`#${model} .plane`), useTool);
openPreset();
