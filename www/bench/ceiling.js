// The most arithmetic that WebAssembly gets from this machine: a loop of nothing but fused multiply-adds, on every core.

/** Enough independent sums to keep the processor's pipelines full. */
const SUMS = 12;
const STEPS = 2e7;

/** `(steps: i32, x: f64) -> f64`. The locals after those are a factor and the sums. */
function loopModule() {
  const [get, set, tee] = [0x20, 0x21, 0x22].map((code) => (local) => [code, local]);
  const [splat, add, multiplyAdd, firstLane] = [[0x14], [0xf0, 1], [0x87, 2], [0x21, 0]].map((own) => [0xfd, ...own]);
  const [loop, lessOne, repeatIf, end] = [[0x03, 0x40], [0x41, 1, 0x6b], [0x0d, 0], 0x0b];
  const sums = Array.from({ length: SUMS }, (_, at) => 3 + at);
  const body = [
    [1, SUMS + 1, 0x7b, get(1), splat, set(2)],
    // They start apart, or the compiler would keep only one.
    sums.map((sum) => [get(sum - 1), get(2), add, set(sum)]),
    [loop, sums.map((sum) => [get(2), get(2), get(sum), multiplyAdd, set(sum)])],
    [get(0), lessOne, tee(0), repeatIf, end],
    [get(2), sums.map((sum) => [get(sum), add]), firstLane, end],
  ].flat(9);
  const sized = (bytes) => [0x80 | (bytes.length % 128), bytes.length >> 7, ...bytes];
  const [type, exported] = [
    [0x60, 2, 0x7f, 0x7c, 1, 0x7c],
    [1, 0x66, 0, 0],
  ];
  const sections = Object.entries({ 1: type, 3: [0], 7: exported, 10: sized(body) });
  return [0, 0x61, 0x73, 0x6d, 1, 0, 0, 0, ...sections.flatMap(([id, only]) => [Number(id), ...sized([1, ...only])])];
}

/** In GFLOP/s, from the fastest of 20 rounds. */
export async function ceiling(page) {
  const stepsPerSecond = await page.evaluate(
    async ([bytes, steps]) => {
      const { module } = await WebAssembly.instantiate(new Uint8Array(bytes));
      const source = `onmessage = ({ data }) => postMessage(new WebAssembly.Instance(data).exports.f(${steps}, 1))`;
      const url = URL.createObjectURL(new Blob([source]));
      const workers = Array.from({ length: navigator.hardwareConcurrency }, () => new Worker(url));
      const work = (worker) => new Promise((onmessage) => Object.assign(worker, { onmessage }).postMessage(module));
      let fastest = Infinity;
      for (let round = 0; round < 20; round++) {
        const start = performance.now();
        await Promise.all(workers.map(work));
        fastest = Math.min(fastest, (performance.now() - start) / 1000);
      }
      return (workers.length * steps) / fastest;
    },
    [loopModule(), STEPS],
  );
  return (4 * SUMS * stepsPerSecond) / 1e9;
}
