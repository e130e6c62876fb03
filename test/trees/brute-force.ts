// Boosting with no bins, histograms or rounding: every threshold of every column is tried on the rows themselves.

const total = (rows: number[], values: number[]) => rows.reduce((sum, row) => sum + values[row], 0);

function bestSplit(x: number[][], rows: number[], g: number[], h: number[], { minLeaf, l2 }) {
  const worth = (some: number[]) => total(some, g) ** 2 / (total(some, h) + l2);
  let best = { gain: 0, sides: [] as number[][] };
  for (const column of x[0].keys()) {
    for (const threshold of [Number.NEGATIVE_INFINITY, ...new Set(rows.map((row) => x[row][column]))]) {
      for (const gap of [Number.NEGATIVE_INFINITY, Number.POSITIVE_INFINITY]) {
        const isAbove = (row: number) => (Number.isNaN(x[row][column]) ? gap : x[row][column]) > threshold;
        const sides = [rows.filter(isAbove), rows.filter((row) => !isAbove(row))];
        const gain = worth(sides[0]) + worth(sides[1]) - worth(rows);
        if (gain > best.gain && sides.every((side) => side.length >= minLeaf)) best = { gain, sides };
      }
    }
  }
  return best;
}

/** The rows of each leaf. */
export function growByBruteForce(x: number[][], g: number[], h: number[], settings): number[][] {
  const leafOf = (rows: number[]) => ({ rows, ...bestSplit(x, rows, g, h, settings) });
  const leaves = [leafOf([...x.keys()])];
  while (leaves.length < settings.leaves) {
    leaves.sort((a, b) => a.gain - b.gain);
    if (leaves.at(-1).gain === 0) break;
    leaves.push(...leaves.pop().sides.map(leafOf));
  }
  return leaves.map(({ rows }) => rows);
}

/** Each row's outputs after all the rounds. With more than one output, round r's tree is grown on output r's gradients. */
export function boostByBruteForce(x: number[][], start: number[], derivatives, settings): number[][] {
  const scores = x.map(() => [...start]);
  for (let round = 0; round < settings.rounds; round++) {
    const byOutput = start.map((_, output) => {
      const pairs = scores.map((own, row) => derivatives(own, row, output));
      return [pairs.map(([g]) => g), pairs.map(([, h]) => h)];
    });
    const [g, h] = byOutput[round % start.length];
    for (const rows of growByBruteForce(x, g, h, settings)) {
      for (const [output, [g, h]] of byOutput.entries()) {
        const step = (-settings.learningRate * total(rows, g)) / (total(rows, h) + settings.l2);
        for (const row of rows) scores[row][output] += step;
      }
    }
  }
  return scores;
}
