import { optionsNamedIn, rewordOptions } from '../base/messages.ts';
import { type Learnt, type Lesson, learn, type Message, readMessages } from './messages/learn.ts';
import { readSample, type Sample } from './read-table.ts';
import { MODELS, type ModelName } from './scene.ts';
import { type Fit, type Problem, solve } from './solve.ts';

export type Request = { problem: Problem } | { file: File } | { messagesIn: File } | { lesson: Lesson };
/** One model's answer to a problem: its fit, or why it has none. */
export type Answer = { problem: Problem; model: ModelName; fit?: Fit; failure?: string };
export type Reply = Answer | { sample: Sample } | { refusal: string };
export type MessagesReply = { messages: Message[] | string } | { learnt: Learnt } | { refusal: string };

/** A fit that takes longer than this gives way to a newer request. A quicker one ends, so a drag shows frames. */
const PATIENCE_MILLISECONDS = 250;

/** A page has none of the library's options, so advice that names one is left out. */
function withoutOptions(message: string): string {
  const [problem, ...advice] = message.split(/(?<=\.) (?=[A-Z])/);
  const kept = advice.filter((sentence) => optionsNamedIn(sentence).length === 0);
  return [
    rewordOptions(problem, (key) => key),
    ...(kept.length < advice.length ? [...kept, 'Change the file, and load it again.'] : kept),
  ].join(' ');
}

const reply = (message: Reply | MessagesReply): void => postMessage(message);
let waiting: Problem | undefined;
let running: AbortController | undefined;

async function solveLatest(): Promise<void> {
  while (waiting) {
    const problem = waiting;
    waiting = undefined;
    running = new AbortController();
    const { signal } = running;
    for (const model of MODELS) {
      const answer = await solve(model, problem, signal).then(
        (fit) => ({ fit }),
        ({ message }: Error) => ({ failure: message }),
      );
      if (signal.aborted) break;
      reply({ problem, model, ...answer });
    }
  }
  running = undefined;
}

async function answerTo(request: Exclude<Request, { problem: Problem }>): Promise<Reply | MessagesReply> {
  if ('file' in request) return { sample: await readSample(request.file) };
  return 'lesson' in request
    ? { learnt: await learn(request.lesson) }
    : { messages: await readMessages(request.messagesIn) };
}

self.onmessage = async ({ data: request }: MessageEvent<Request>): Promise<void> => {
  if (!('problem' in request)) {
    reply(await answerTo(request).catch(({ message }: Error) => ({ refusal: withoutOptions(message) })));
    return;
  }
  waiting = request.problem;
  const outdated = running;
  if (outdated) setTimeout(() => outdated.abort(), PATIENCE_MILLISECONDS);
  else await solveLatest();
};
