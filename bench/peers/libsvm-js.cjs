// Trains libsvm-js's WebAssembly build, writes its model, and prints its timings as JSON.
const { readFileSync, writeFileSync } = require('node:fs');

const job = JSON.parse(process.argv[2]);
// Its loader takes any `fetch` for a browser's, and then cannot find its own file.
globalThis.fetch = undefined;

require('libsvm-js/wasm').then((SVM) => {
  const lines = readFileSync(job.train, 'utf8').trimEnd().split('\n');
  const labels = lines.map((line) => Number.parseFloat(line));
  const rows = lines.map((line) => {
    const row = new Array(job.width).fill(0);
    for (const [, index, value] of line.matchAll(/(\d+):(\S+)/g)) row[index - 1] = Number(value);
    return row;
  });
  const svm = new SVM({ cost: job.C, gamma: job.gamma, cacheSize: job.cache, quiet: true });
  const start = performance.now();
  svm.train(rows, labels);
  const end = performance.now();
  writeFileSync(job.model, svm.serializeModel());
  console.log(JSON.stringify({ seconds: (end - start) / 1000, whole: end / 1000 }));
});
