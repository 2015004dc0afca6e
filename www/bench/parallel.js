// What a second thread gives `parfor` and `task` in Chromium, and what a trivial `parfor` costs.

import { rounded } from "./figures.js";

const RUNS = 5;

const SCALING = {
  "triangular parfor": `n = 4000
R = matrix(0, n, 1)
parfor (i in 1:n) {
  s = 0.0
  for (j in 1:i) s = s + sqrt(i * j)
  R[i] = s
}
print(sum(R))`,
  "pipeline of tasks": `stage = function(Double x) return (Double y) {
  y = x
  for (k in 1:200000) y = sqrt(y + k)
}
total = 0.0
for (i in 1:24) {
  task produce { a = stage(i) }
  task consume { total = total + stage(a + total) }
}
print(total)`,
  "recursive tasks": `fib = function(Integer n) return (Integer r) {
  r = n
  if (n > 1) {
    task left { a = fib(n - 1) }
    b = fib(n - 2)
    r = a + b
  }
}
print(fib(31))`,
};

const trivial = (keyword) => `R = matrix(0, 1000000, 1)\n${keyword} (i in 1:1000000) R[i, 1] = 2 * i\nprint(sum(R))`;

/** The best of several runs, after which the browser has optimized the module. */
async function best(page, source) {
  const runs = [];
  for (let run = 0; run < RUNS; run++) runs.push(await page.evaluate((source) => engine.run(source), source));
  if (!runs.every(({ ok }) => ok)) throw new Error(runs[0].diagnostics[0].message);
  return { stdout: runs[0].stdout, ms: 1000 * Math.min(...runs.map(({ profile }) => profile.seconds)) };
}

function compared(first, second) {
  if (first.stdout !== second.stdout) throw new Error(`${first.stdout} differs from ${second.stdout}`);
  return [first.ms, second.ms, first.ms / second.ms].map(rounded);
}

export async function parallel({ freshPage }) {
  const table = {};
  for (const [name, source] of Object.entries(SCALING)) {
    const [one, two, ratio] = compared(
      await best(await freshPage({ threads: 1 }), source),
      await best(await freshPage({ threads: 2 }), source),
    );
    table[name] = { "ms, 1 thread": one, "ms, 2 threads": two, "speed-up": ratio };
  }
  console.table(table);
  const page = await freshPage({ threads: 2 });
  const [parfor, plain, ratio] = compared(await best(page, trivial("parfor")), await best(page, trivial("for")));
  console.log(`a million trivial iterations: parfor ${parfor} ms, for ${plain} ms, ${ratio} times as long`);
}
