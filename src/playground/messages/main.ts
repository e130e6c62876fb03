import { counted } from '../../base/messages.ts';
import { shuffled } from '../../base/random.ts';
import { percent } from '../../report/format.ts';
import { csvOf } from '../../report/formats/csv.ts';
import { STYLE } from '../../report/style.ts';
import { find } from '../dom.ts';
import type { MessagesReply, Request } from '../worker.ts';
import type { Learnt, Message } from './learn.ts';
import { download, showCards, showCurve } from './view.ts';

// The messages that a model is unsure of are its hardest, so they cannot measure it. Some random ones are held out for that.

/** A round offers so many messages to train on, and so many that are held out. */
const [TO_TRAIN, TO_HOLD_OUT] = [4, 2];
const [HELD_OUT_SHARE, MOST_HELD_OUT] = [0.25, 500];
/** A round chooses among no more messages than this, so that it takes a moment. */
const MOST_IN_POOL = 5000;

interface Item extends Message {
  isSkipped?: boolean;
  guess?: string;
}

const worker = new Worker(new URL('worker.js', import.meta.url), { type: 'module' });

let [items, heldOut, others, offered]: Item[][] = [[], [], [], []];
/** What each model so far answered for the held-out messages, so that a new label there measures them all. */
let rounds: { labels: number; answers: string[] }[] = [];
let hasUnsavedLabels = false;

const isOpen = ({ label, isSkipped }: Item): boolean => label === undefined && !isSkipped;
const labelledOf = (some: Item[]): Required<Message>[] =>
  some.flatMap(({ text, label }) => (label === undefined ? [] : { text, label }));
const classesOf = (some: Item[]): string[] => [...new Set(labelledOf(some).map(({ label }) => label))].sort();

function say(text: string, isProblem = false): void {
  find('#message').textContent = text;
  find('#message').classList.toggle('problem', isProblem);
}

/** The page is inert until the worker replies, so there is one request at a time. It gives nothing after a refusal. */
async function ask<Reply>(request: Request, doing: string): Promise<Reply | undefined> {
  const main = find('main');
  [main.inert, main.ariaBusy] = [true, 'true'];
  say(doing);
  const reply = await new Promise<MessagesReply>((resolve) => {
    worker.onmessage = ({ data }) => resolve(data);
    worker.postMessage(request);
  });
  [main.inert, main.ariaBusy] = [false, 'false'];
  say('refusal' in reply ? reply.refusal : '', 'refusal' in reply);
  return 'refusal' in reply ? undefined : (reply as Reply);
}

async function taught(some: Item[], pool: Item[]): Promise<Learnt | undefined> {
  const textsOf = (list: Item[]): string[] => list.map(({ text }) => text);
  const lesson = { labelled: labelledOf(some), pool: textsOf(pool), count: TO_TRAIN, heldOut: textsOf(heldOut) };
  return (await ask<{ learnt: Learnt }>({ lesson }, 'Training…'))?.learnt;
}

function show(): void {
  const tested = labelledOf(heldOut).length;
  const points = (tested > 0 ? rounds : []).map(({ labels, answers }) => ({
    labels,
    accuracy: heldOut.filter(({ label }, at) => label === answers[at]).length / tested,
  }));
  const [last, done] = [points.at(-1), labelledOf(items).length];
  const accuracy = last ? ` The model is right on ${percent(last.accuracy)} of the ${tested} that are held out.` : '';
  find('#progress').textContent = `${done} of ${counted(items.length, 'message')} labelled.${accuracy}`;
  find('#work').hidden = items.length === 0;
  find('#finished').hidden = offered.length > 0;
  find<HTMLButtonElement>('#save-model').disabled = classesOf(items).length < 2;
  showCurve(points);
  showCards(
    offered.map((item) => ({ ...item, answer: (label) => answer(item, label) })),
    classesOf(items),
  );
}

async function nextRound(): Promise<void> {
  const [pool, wasTyping] = [
    others.filter(isOpen).slice(0, MOST_IN_POOL),
    document.activeElement?.matches('#cards input'),
  ];
  const learnt = classesOf(others).length > 1 ? await taught(others, pool) : undefined;
  if (learnt) rounds.push({ labels: labelledOf(others).length, answers: learnt.answers });
  const chosen = learnt?.offers.map(({ place, guess }) => Object.assign(pool[place], { guess }));
  offered = [...(chosen ?? pool.slice(0, TO_TRAIN)), ...heldOut.filter(isOpen).slice(0, TO_HOLD_OUT)];
  show();
  if (wasTyping) find('#cards input')?.focus();
}

function answer(item: Item, label?: string): void {
  Object.assign(item, { label, isSkipped: label === undefined });
  hasUnsavedLabels ||= label !== undefined;
  offered = offered.filter(isOpen);
  if (offered.length > 0) show();
  else nextRound();
}

/** A text has a message a line, with its class after a tab if it is known. */
function open(given: Message[] | string): void {
  const lines = (text: string): Message[] =>
    text
      .split(/\r\n?|\n/)
      .map((line) => ({ text: line.split('\t')[0].trim(), label: line.split('\t')[1]?.trim() || undefined }));
  const messages = (typeof given === 'string' ? lines(given) : given).filter(({ text }) => text !== '');
  if (messages.length === 0) say('There are no messages in that. Give one a line.', true);
  if (messages.length === 0 || (hasUnsavedLabels && !confirm('Drop the labels that you have not downloaded?'))) return;
  const byText = new Map<string, Item>();
  for (const message of messages) if (byText.get(message.text)?.label === undefined) byText.set(message.text, message);
  items = [...byText.values()];
  others = Array.from(shuffled(items.length, 0), (at) => items[at]);
  heldOut = others.splice(0, Math.min(MOST_HELD_OUT, Math.floor(HELD_OUT_SHARE * items.length)));
  [rounds, hasUnsavedLabels] = [[], false];
  find<HTMLDetailsElement>('#source').open = false;
  say('');
  nextRound();
}

document.head.prepend(Object.assign(document.createElement('style'), { textContent: STYLE }));
worker.onerror = ({ message }) => say(`The solvers did not start: ${message ?? 'worker.js did not load'}.`, true);
find('#start').onclick = () => open(find<HTMLTextAreaElement>('#pasted').value);
find('#file').onchange = async () => {
  const [input, [file]] = [find<HTMLInputElement>('#file'), find<HTMLInputElement>('#file').files ?? []];
  const reply = file && (await ask<{ messages: Message[] | string }>({ messagesIn: file }, `Reading ${file.name}…`));
  input.value = '';
  if (reply) open(reply.messages);
};
find('#save-model').onclick = async () => {
  const learnt = await taught(items, []);
  if (learnt) download('model.json', learnt.json);
};
find('#save-labels').onclick = () => {
  download('messages.csv', csvOf([['text', 'label'], ...items.map(({ text, label }) => [text, label ?? null])]));
  hasUnsavedLabels = false;
};
addEventListener('beforeunload', (event) => hasUnsavedLabels && event.preventDefault());
