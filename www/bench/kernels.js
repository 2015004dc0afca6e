// Single operators in Chromium: the product beside native faer, a fused chain beside a plain sum, and reading CSV.

import { execFileSync } from "node:child_process";
import { ceiling } from "./ceiling.js";
import { show } from "./figures.js";

const CELLS = 25e6;

const SCRIPT = `A = rand(rows=1000, cols=1000); X = rand(rows=${CELLS / 1000}, cols=1000); Y = rand(rows=nrow(X), cols=1000)
for (i in 1:20) {
  A = A %*% A / 500; X[1, 1] = i
  print(sum(X))
  print(sum((X * Y + i) ^ 2 - abs(X - Y) * 3))
}
print(sum(A) + sum(read("X.csv", format="csv")))`;

export async function kernels({ freshPage }) {
  const faer = Number(execFileSync("cargo", ["bench", "--quiet", "--bench", "faer"], { encoding: "utf8" }));
  const page = await freshPage();
  const most = await ceiling(page);
  const { operators, bytes } = await page.evaluate(async (source) => {
    const { files } = await engine.run('write(rand(rows=100000, cols=50), "X.csv", format="csv")');
    const { profile } = await engine.run(source, { files, disable: ["hoist-invariants"] });
    return { operators: profile.operators, bytes: files["X.csv"].length };
  }, SCRIPT);
  const seconds = (name) => operators.find((own) => own.name === name).fastestSeconds;
  const beside = (ours, other) => ({ ours, other, share: ours / other });
  show({
    "product, GFLOP/s, beside faer": beside(2 / seconds("%*%"), 2 / faer),
    "WebAssembly's ceiling, beside faer": beside(most, 2 / faer),
    "fused chain, GB/s, beside sum": beside(
      (16 * CELLS) / 1e9 / seconds("fusedSum"),
      (8 * CELLS) / 1e9 / seconds("sum"),
    ),
    "CSV, MB/s": { ours: bytes / 1e6 / seconds("read") },
  });
}
