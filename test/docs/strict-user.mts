// What a strict TypeScript user writes. It is only compiled.
import { evaluate, type Model, predict, train, tune } from 'marginkit';

interface Patient {
  age: number;
  smoker: boolean;
  town?: string;
}
declare const x: Patient[];
declare const y: ('ill' | 'well')[];
declare const prices: number[];

const model = await train({ x, y });
export const labels: ('ill' | 'well')[] = model.predict(x);
export const flags: boolean[] = await (await train({ x, y: [true, false] }, { model: 'svm', C: 2 })).predictAsync(x);
export const values: number[] = (await train({ x, y: prices })).predict(x);
export const isSure: boolean = model.scores(x)[0] > 1;
export const byClass: number[][] = model.scores(x);
export const anyModel: Model = model;
export const sets = (await predict(model, x, { coverage: 0.9 })).sets;
export const r2: number = (await evaluate(await train({ x, y: prices }, { task: 'regression' }), { x, y: prices }))
  .metrics.r2;

const tuned = await tune({ x, y }, { model: 'svm', C: [1, 10], gamma: [1, 2] });
export const product: number = tuned.best.C * tuned.best.gamma * (await tune({ x, y })).best.C;
export const answers: ('ill' | 'well')[] = tuned.model.predict(x);
await train({ x, y }, tuned.best);

export const one: ('ill' | 'well')[] = model.predict([{ age: 52, town: null }]);
const costly = await train(x, { label: 'smoker', cost: { true: 5 } });
export const threshold: number | undefined = costly.decision?.threshold;
await evaluate(costly, x, { versus: model });

// @ts-expect-error
model.predict([{ age: 52, smokr: true }]);
// @ts-expect-error
costly.probabilities([{ aeg: 52 }]);
// @ts-expect-error
await train({ x, y }, { model: 'svm', gama: 1 });
// @ts-expect-error
await train({ x, y }, { model: 'smv' });
// @ts-expect-error
await train({ x, y }, {}, { thread: 2 });
// @ts-expect-error
await tune({ x, y }, { model: 'svm', gama: [1, 2] });
