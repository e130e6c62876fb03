import { expect, test } from 'vitest';
import { train } from '../../src/index.ts';

const noticesFor = async (y: string[]) => (await train({ x: y.map((_, row) => [row]), y })).fit.notices;

test.each(['Rock', 'rock.', 'ｒｏｃｋ', 'rock '])('the label "%s" beside "rock" is taken for it', async (twin) => {
  expect(await noticesFor(['mine', 'rock', twin])).toEqual([expect.stringContaining('as "rock"')]);
});

test('labels that are meant to differ get none', async () => {
  expect(await noticesFor(['a', 'A', 'A+', 'A-', '1.5', '15'])).toEqual([]);
});
