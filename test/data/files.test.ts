import { mkdirSync } from 'node:fs';
import { Readable } from 'node:stream';
import { gzipSync } from 'node:zlib';
import { describe, expect, test, vi } from 'vitest';
import { readData } from '../../src/node/read-data.ts';
import { readScores } from '../../src/node/read-scores.ts';
import { temporaryFolder } from '../support/folder.ts';

const folder = temporaryFolder();
const saved = (content: string | Uint8Array) => folder.write('data', content);

const table = 'id,a,kind\n1,2,p\n2,3,q\n';

test('gzip is known by its content, in a file or on standard input', async () => {
  expect((await readData(saved(gzipSync(table)))).y).toEqual(['p', 'q']);
  const stdin = vi.spyOn(process, 'stdin', 'get').mockReturnValue(Readable.from([gzipSync('1 1:2\n-1 2:3')]) as never);
  expect(await readData('-').finally(() => stdin.mockRestore())).toMatchObject({ source: 'stdin', y: [1, -1] });
});

test('a missing file, an empty folder, an empty file and a cut-off gzip are input errors', async () => {
  const refusal = (message: RegExp) => ({ name: 'InputError', message: expect.stringMatching(message) });
  await expect(readData(folder.path('absent.csv'))).rejects.toMatchObject(refusal(/absent.csv does not exist/));
  mkdirSync(folder.path('none'));
  await expect(readData(folder.path('none'))).rejects.toMatchObject(refusal(/a folder without files/));
  await expect(readData(saved(''))).rejects.toMatchObject(refusal(/is empty/));
  await expect(readData(saved(gzipSync(table).subarray(0, 25)))).rejects.toMatchObject(refusal(/cut-off/));
});

describe('readScores', () => {
  test('one score column', async () => {
    const scores = await readScores(saved('id,score,label\n1,0.5,yes\n2,-1,no'));
    expect(scores).toMatchObject({ labels: ['yes', 'no'], classes: ['no', 'yes'], scores: [0.5, -1] });
  });

  test('class columns come back in the order of the classes, with or without rows', async () => {
    const scores = await readScores(saved('label,10,9,2\n9,0.1,0.2,0.3\n10,4,5,6'));
    expect(scores).toMatchObject({
      labels: [9, 10],
      classes: [2, 9, 10],
      scores: [
        [0.3, 0.2, 0.1],
        [6, 5, 4],
      ],
    });
  });

  test.each([
    ['truth,score\na,1', /has a "label" column/],
    ['label,score\na,1\nb,2\nc,3', /exactly two classes/],
    ['label,a,b\na,1,2\nc,1,2', /no column for "c"/],
    ['label,score\na,1\nb,', /line 3, column "score": expected a finite score/],
  ])('refuses %j', async (content, message) => {
    await expect(readScores(saved(content))).rejects.toThrow(message);
  });
});
