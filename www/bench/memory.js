// Each workload's peak memory beside its live data, and its time and memory at ten times the data.

import { show } from "./figures.js";

const RUNS = 2;
const ALLOWANCE = 64e6;

/**
 * `sizes` are the numbers in the script that grow with the data. `cells` is the most that its variables and the
 * result of one operator hold together, by reading it. `work` is how the algorithm's steps grow, if not tenfold.
 */
const GROWTH = {
  cellwise: { sizes: [4000], cells: 2 * 4e6 },
  glm: { sizes: [100000], cells: 5e6 + 5.1e6 },
  gradient_descent: { sizes: [100000], cells: 2e7 },
  kmeans: { sizes: [50000], cells: 1.5e6 + 2 * 2 * 8e5 },
  lm_direct: { sizes: [60000], cells: 2 * 1.8e7, from: 0.5 },
  matmul: { sizes: [1500, 750], square: true, cells: 3 * 2.25e6, work: 10 ** 1.5 },
  minibatch: { sizes: [12800, 399], cells: 1.28e6 + 1.28e5 },
  pagerank: { sizes: [200000, 2000000], cells: 2 * 2e6 + 1.5 * 2e6 },
  parfor_pairs: { sizes: [20000], cells: 2e6 },
  scalar_loop: { sizes: [500], square: true, cells: 2.5e5 },
};

export async function memory({ workloads, freshPage }) {
  const table = {};
  for (const { name, source } of workloads) {
    const { sizes, square, cells, from = 1, work = 10 } = GROWTH[name];
    const measure = async (scale) => {
      const grown = (size) => (sizes.includes(Number(size)) ? Math.round(size * scale ** (square ? 0.5 : 1)) : size);
      const runs = [];
      while (runs.length < RUNS) {
        runs.push(await (await freshPage()).evaluate((source) => engine.run(source), source.replace(/\d+/g, grown)));
        if (!runs.at(-1).ok) throw new Error(`${name}: ${runs.at(-1).diagnostics[0].message}`);
      }
      const bytes = Math.max(...runs.map(({ memoryBytes }) => memoryBytes));
      const seconds = Math.min(...runs.map(({ profile }) => profile.seconds));
      return { bytes, seconds, share: bytes / (1.5 * 8 * cells * scale + ALLOWANCE) };
    };
    const [small, large] = [await measure(from), await measure(10 * from)];
    table[name] = {
      "peak, MB": small.bytes / 1e6,
      "of the bound": small.share,
      "x 10: peak, MB": large.bytes / 1e6,
      "x 10: of the bound": large.share,
      "time grew": large.seconds / small.seconds,
      "work grew": work,
    };
  }
  show(table);
}
