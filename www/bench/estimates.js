// The cost model's estimates beside the profile of a run, in Chromium.

const FACTOR = 2;
const LEAST_SECONDS = 0.001;

const everyBlock = (blocks) =>
  blocks.flatMap((block) => [block, ...block.bodies.flatMap((body) => everyBlock(body.blocks))]);
const spot = ({ file, line, column, endLine, endColumn }) =>
  `${file.split("/").pop()}:${line}:${column}-${endLine}:${endColumn}`;
const key = (name, place, trace = []) => [name, ...[place, ...trace].map(spot)].join(" ");
const isClose = (ratio) => ratio <= FACTOR && ratio >= 1 / FACTOR;
const rounded = (value) => Number(value.toPrecision(3));

/** For an average run. Where the plan did not know the sizes, the recompiled one counts. */
function estimated({ count, recompiledEstimate = 0 }, estimate) {
  if (!estimate || estimate.assumed) return recompiledEstimate;
  return estimate.seconds - estimate.freshSeconds + estimate.freshSeconds / count;
}

async function measure(page, source) {
  return page.evaluate(async (source) => {
    const start = performance.now();
    await engine.calibrate();
    const calibration = (performance.now() - start) / 1000;
    const { plan } = await engine.compile(source);
    return { calibration, plan, profile: (await engine.run(source)).profile };
  }, source);
}

/** An operator counts if one run of it takes over a millisecond. One without an estimate is a miss. */
export async function estimates({ workloads, freshPage }) {
  const [table, misses] = [{}, []];
  let total = 0;
  for (const { name, source } of workloads) {
    const { calibration, plan, profile } = await measure(await freshPage(), source);
    const nodes = plan.functions.flatMap(({ blocks }) => everyBlock(blocks)).flatMap((block) => block.nodes);
    const planned = new Map(nodes.map((node) => [key(node.label, node.place, node.trace), node.estimate]));
    const operators = profile.operators.filter(({ seconds, count }) => seconds / count > LEAST_SECONDS);
    const missed = operators.flatMap((own) => {
      const [operator, each] = [key(own.name, own, own.trace), own.seconds / own.count];
      const ratio = estimated(own, planned.get(operator)) / each;
      return isClose(ratio)
        ? []
        : [{ name, operator: operator.slice(0, 50), ms: rounded(each * 1000), ratio: rounded(ratio) }];
    });
    const { seconds, assumed } = plan.functions[0].estimate;
    table[name] = {
      calibration: rounded(calibration),
      operators: operators.length,
      missed: missed.length,
      estimated: rounded(seconds),
      measured: rounded(profile.seconds),
      whole: assumed ? "assumed" : isClose(seconds / profile.seconds) ? "close" : "MISSED",
    };
    misses.push(...missed);
    total += operators.length;
  }
  console.table(misses);
  console.table(table);
  console.log(`${total - misses.length} of ${total} operators are within a factor of ${FACTOR}`);
}
