// How long a plan takes in Chromium: for `glm` beside SystemDS, and as a script grows.

import { median } from "./figures.js";
import { runSystemDS } from "./systemds.js";

const RUNS = 5;

const glm = (rows) => `X = rand(rows=${rows}, cols=10, seed=1)
y = (X %*% rand(rows=10, cols=1, min=-1, seed=2)) > 0
print(sum(glm(X=X, Y=y, dfam=2, link=2, moi=3, verbose=FALSE)))`;

/** Ten lines, with a function, a loop and a branch. */
const section = (at) => `f${at} = function(Matrix[Double] A, Double k) return (Matrix[Double] B) {
  B = A
  for (i in 1:3) {
    if (sum(B) > k) B = B - t(A) %*% (A %*% B) / ${at + 2}
  }
}
Y${at} = f${at}(X, ${at}) + f${at}(t(X), total)
X = X + Y${at} * 0.5
if (max(X) > ${at}) total = total + sum(X %*% Y${at})
print(total)
`;
const ofLines = (lines) =>
  `X = rand(rows=30, cols=30)\ntotal = 0\n${Array.from({ length: lines / 10 }, (_, at) => section(at)).join("")}`;

/** From the call to the whole plan, in the caller's thread. */
function milliseconds(page, source) {
  return page.evaluate(async (source) => {
    const start = performance.now();
    const { plan, diagnostics } = await engine.compile(source);
    if (!plan) throw new Error(diagnostics[0].message);
    return performance.now() - start;
  }, source);
}

async function repeated(count, measure) {
  const values = [];
  for (let run = 0; run < count; run++) values.push(await measure(run));
  return median(values);
}

export async function compile({ freshPage }) {
  const systemds = await repeated(RUNS, () => 1000 * runSystemDS(glm(100)).compileSeconds);
  const fresh = await repeated(RUNS, async () => milliseconds(await freshPage(), glm(100)));
  const page = await freshPage();
  await milliseconds(page, glm(100));
  const edited = await repeated(3 * RUNS, (run) => milliseconds(page, glm(101 + run)));
  const row = (ms) => ({ ms: Math.round(ms), "SystemDS takes": `${(systemds / ms).toFixed(1)} times as long` });
  console.table({ SystemDS: { ms: systemds }, "glm, fresh page": row(fresh), "glm, after an edit": row(edited) });

  const growth = {};
  for (const lines of [500, 1000, 2000, 5000]) {
    const ms = await repeated(RUNS, () => milliseconds(page, ofLines(lines)));
    growth[`${lines} lines`] = { ms: Math.round(ms), "µs a line": Math.round((1000 * ms) / lines) };
  }
  console.table(growth);
}
