// The cost model's estimates beside the profile of a run, in Chromium.

import { everyBlock } from "../src/page/plan/walk.ts";
import { median, rounded } from "./figures.js";

const FACTOR = 2;
const PAGES = 5;
const RUNS = 4;
const LEAST_SECONDS = 0.001;

const spot = ({ file, line, column, endLine, endColumn }) =>
  `${file.split("/").pop()}:${line}:${column}-${endLine}:${endColumn}`;
const key = (name, place, trace = []) => [name, ...[place, ...trace].map(spot)].join(" ");
const isClose = (ratio) => ratio <= FACTOR && ratio >= 1 / FACTOR;

/** For an average execution. Where the plan did not know the sizes, the recompiled one counts. */
function estimated({ count, recompiledEstimate = 0 }, estimate, isFirstRun) {
  if (!estimate || estimate.assumed) return recompiledEstimate;
  return estimate.seconds - estimate.freshSeconds + (isFirstRun ? estimate.freshSeconds / count : 0);
}

/** Each operator's and the whole run's time and estimate, for the first run on a page and for later ones. */
async function measure(page, source) {
  const { calibration, plan, profiles } = await page.evaluate(
    async ([source, runs]) => {
      const start = performance.now();
      await engine.calibrate();
      const calibration = (performance.now() - start) / 1000;
      const { plan } = await engine.compile(source);
      // As a user would. Until then, the browser's compiler competes for the cores.
      const afterPause = () => new Promise((resolve) => setTimeout(resolve, 500)).then(() => engine.run(source));
      const profiles = [];
      while (profiles.length < runs) profiles.push((await afterPause()).profile);
      return { calibration, plan, profiles };
    },
    [source, RUNS],
  );
  const nodes = plan.functions.flatMap(({ blocks }) => everyBlock(blocks)).flatMap((block) => block.nodes);
  const planned = new Map(nodes.map((node) => [key(node.label, node.place, node.trace), node.estimate]));
  const operators = profiles.flatMap((profile, run) =>
    profile.operators.flatMap((own) => {
      const [operator, seconds] = [key(own.name, own, own.trace), own.seconds / own.count];
      const ratio = estimated(own, planned.get(operator), run === 0) / seconds;
      return [["first"], ["second", "later"], ["later"]][Math.min(run, 2)].map((run) => ({
        operator,
        run,
        seconds,
        ratio,
      }));
    }),
  );
  const { seconds, assumed } = plan.functions[0].estimate;
  return { calibration, operators, assumed, whole: seconds / profiles[0].seconds };
}

/** An operator counts if one execution takes over a millisecond. One without an estimate is a miss. */
export async function estimates({ workloads, freshPage }) {
  const [table, counted] = [{}, []];
  for (const { name, source } of workloads) {
    const pages = [];
    while (pages.length < PAGES) pages.push(await measure(await freshPage(), source));
    const middle = (all, field) => rounded(median(all.map((own) => own[field])));
    for (const all of Map.groupBy(
      pages.flatMap(({ operators }) => operators),
      ({ operator, run }) => `${run} ${operator}`,
    ).values()) {
      const [{ operator, run }, seconds] = [all[0], middle(all, "seconds")];
      if (seconds > LEAST_SECONDS)
        counted.push({ name, operator: operator.slice(0, 50), run, seconds, ratio: middle(all, "ratio") });
    }
    table[name] = {
      calibration: middle(pages, "calibration"),
      "estimate / first run": middle(pages, "whole"),
      assumed: pages[0].assumed,
    };
  }
  console.table(process.argv.includes("--all") ? counted : counted.filter(({ ratio }) => !isClose(ratio)));
  console.table(table);
  for (const [run, all] of Map.groupBy(counted, ({ run }) => run))
    console.log(
      `${run}: ${all.filter(({ ratio }) => isClose(ratio)).length} of ${all.length} operators are within a factor of ${FACTOR}`,
    );
}
