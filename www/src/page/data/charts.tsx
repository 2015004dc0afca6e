// A matrix as a heat map, as lines or as a scatter plot. A large one is sampled evenly.

import type { JSX } from "preact";
import { useMemo, useState } from "preact/hooks";
import { type Grid, short } from "./grid.js";

const MAX_SIDE = 400;
const MAX_POINTS = 4000;
const MAX_LINES = 4;
const [WIDTH, HEIGHT, LEFT, BOTTOM] = [560, 340, 70, 24];

const sampled = (count: number, most: number): number[] =>
  Array.from({ length: Math.min(count, most) }, (_, at) => Math.floor((at * count) / Math.min(count, most)));
const numberAt = (grid: Grid, row: number, col: number): number => Number(grid.cell(row, col) ?? Number.NaN);

function extent(values: number[]): [number, number] {
  const finite = values.filter(Number.isFinite);
  return finite.reduce<[number, number]>(
    ([low, high], value) => [Math.min(low, value), Math.max(high, value)],
    [finite[0] ?? 0, finite[0] ?? 0],
  );
}

function Sampling({ grid, shown }: { grid: Grid; shown: number }): JSX.Element | null {
  return shown < grid.rows * grid.cols ? <span> Only an even sample of the cells is drawn.</span> : null;
}

export function HeatMap({ grid }: { grid: Grid }): JSX.Element {
  const { source, low, high, shown } = useMemo(() => {
    const [rows, cols] = [sampled(grid.rows, MAX_SIDE), sampled(grid.cols, MAX_SIDE)];
    const values = rows.flatMap((row) => cols.map((col) => numberAt(grid, row, col)));
    const [[low, high], image] = [extent(values), new ImageData(cols.length || 1, rows.length || 1)];
    values.forEach((value, at) => {
      // From dark blue to yellow, which also differ in lightness.
      const share = (value - low) / (high - low || 1);
      image.data.set(
        [255 * share, 34 + 198 * share, 78 + 170 * share * (1 - share) - 8 * share, Number.isNaN(value) ? 0 : 255],
        4 * at,
      );
    });
    const canvas = Object.assign(document.createElement("canvas"), { width: image.width, height: image.height });
    canvas.getContext("2d")?.putImageData(image, 0, 0);
    return { source: canvas.toDataURL(), low, high, shown: values.length };
  }, [grid]);
  return (
    <div class="report chart">
      <img src={source} alt="A heat map of the cells" class="heat-map" />
      <p class="remark">
        Blue is {short(low)}, and yellow {short(high)}.<Sampling grid={grid} shown={shown} />
      </p>
    </div>
  );
}

export function Plot({ grid, scatter }: { grid: Grid; scatter: boolean }): JSX.Element {
  const [chosen, choose] = useState({ Across: 1, Up: Math.min(2, grid.cols) });
  // A single row is drawn as a column would be.
  const own: Grid = grid.rows === 1 ? { rows: grid.cols, cols: 1, cell: (row) => grid.cell(0, row) } : grid;
  const [rows, isPaired] = [sampled(own.rows, MAX_POINTS), scatter && own.cols > 1];
  const columns = isPaired ? [chosen.Up - 1] : sampled(Math.min(own.cols, MAX_LINES), MAX_LINES);
  const xs = rows.map((row) => (isPaired ? numberAt(own, row, chosen.Across - 1) : row + 1));
  const series = columns.map((col) => rows.map((row) => numberAt(own, row, col)));
  const [[left, right], [low, high]] = [extent(xs), extent(series.flat())];
  const point = (y: number, at: number): string[] => {
    const place = [
      LEFT + ((WIDTH - LEFT - 8) * ((xs[at] ?? 0) - left)) / (right - left || 1),
      8 + ((HEIGHT - BOTTOM - 16) * (high - y)) / (high - low || 1),
    ];
    return place.every(Number.isFinite) ? [place.map((own) => own.toFixed(1)).join()] : [];
  };
  const path = (ys: number[]): string =>
    ys
      .flatMap(point)
      .map((own, at) => (scatter ? `M${own}h0` : `${at ? "L" : "M"}${own}`))
      .join("");
  return (
    <div class="report chart">
      {isPaired && (
        <div class="row controls">
          {(["Across", "Up"] as const).map((axis) => (
            <label key={axis}>
              {axis}: column{" "}
              <input
                type="number"
                min={1}
                max={own.cols}
                value={chosen[axis]}
                onInput={(event) =>
                  choose({
                    ...chosen,
                    [axis]: Math.max(1, Math.min(own.cols, Math.floor(event.currentTarget.valueAsNumber) || 1)),
                  })
                }
              />
            </label>
          ))}
        </div>
      )}
      <svg
        viewBox={`0 0 ${WIDTH} ${HEIGHT}`}
        role="img"
        aria-label={scatter ? "A scatter plot" : "A line for each column"}
      >
        <path class="edge" d={`M${LEFT - 4},0V${HEIGHT - BOTTOM}H${WIDTH}`} />
        <text class="axis" x={LEFT - 8} y={12} text-anchor="end">
          {short(high)}
        </text>
        <text class="axis" x={LEFT - 8} y={HEIGHT - BOTTOM - 4} text-anchor="end">
          {short(low)}
        </text>
        <text class="axis" x={LEFT} y={HEIGHT - 6}>
          {short(left)}
        </text>
        <text class="axis" x={WIDTH} y={HEIGHT - 6} text-anchor="end">
          {short(right)}
        </text>
        {series.map((ys, at) => (
          <path key={columns[at]} class={`series series-${at} ${scatter ? "points" : ""}`} d={path(ys)} />
        ))}
      </svg>
      <p class="remark">
        {columns.length > 1 &&
          `Columns 1 to ${columns.length}, by row${scatter ? "" : ": solid, dashed, dotted, and dash-dotted"}.`}
        <Sampling grid={{ ...own, cols: 1 }} shown={rows.length} />
      </p>
    </div>
  );
}
