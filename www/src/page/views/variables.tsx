// The main program's variables after a run.

import Papa from "papaparse";
import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import { HeatMap, Plot } from "../data/charts.js";
import { type Grid, GridTable, gridOf } from "../data/grid.js";
import { download } from "../download.js";
import { KEYBOARD_SCROLLING, times } from "../format.js";
import { modeOf, RunFirst, type ViewProps } from "./shared.js";

function toCsv({ rows, cols, names, cell }: Grid): string {
  const data = Array.from({ length: rows }, (_, row) => Array.from({ length: cols }, (_, col) => cell(row, col)));
  // A spreadsheet would run a text that starts like a formula.
  return Papa.unparse(names ? [names, ...data] : data, { escapeFormulae: /^[=+\-@\t\r]/ });
}

export function VariablesView(props: ViewProps): JSX.Element {
  const { variables = [], view, changeView, onRun } = props;
  const [mode, modeButtons] = modeOf(props, ["Table", "Heat map", "Lines", "Scatter"]);
  const shown =
    variables.find(({ name }) => name === view.variable) ??
    variables.find(({ value }) => typeof value === "object") ??
    variables[0];
  const grid = useMemo(() => (typeof shown?.value === "object" ? gridOf(shown.value) : undefined), [shown]);
  if (!shown)
    return <RunFirst onRun={onRun} what="its variables. A run from this view keeps them all, so it can be slower" />;
  return (
    <div class="split">
      <nav class="scroll steps controls" aria-label="Variables">
        {variables.map(({ name, shape, value }) => (
          <button
            type="button"
            key={name}
            aria-pressed={name === shown.name}
            onClick={() => changeView({ variable: name })}
          >
            <code>{name}</code>{" "}
            <span class="remark">{typeof value === "string" ? value.slice(0, 12) : times(shape)}</span>
          </button>
        ))}
      </nav>
      <div class="view">
        <div class="bar">
          <code>
            <strong>{shown.name}</strong> {times(shown.shape)}
          </code>
          {grid && modeButtons}
          {grid && (
            <button type="button" class="controls" onClick={() => download(`${shown.name}.csv`, toCsv(grid))}>
              Download
            </button>
          )}
        </div>
        {shown.isCut && (
          <p class="bar remark">
            Only its first {grid?.rows} rows and {grid?.cols} columns are shown and downloaded. Use <code>write</code>{" "}
            for all.
          </p>
        )}
        {!grid && (
          <pre class="scroll listing" {...KEYBOARD_SCROLLING}>
            {String(shown.value ?? "Assign an item to a variable to see it.")}
          </pre>
        )}
        {grid && mode === "Table" && <GridTable key={shown.name} grid={grid} />}
        {grid && mode === "Heat map" && <HeatMap grid={grid} />}
        {grid && (mode === "Lines" || mode === "Scatter") && (
          <Plot key={shown.name} grid={grid} scatter={mode === "Scatter"} />
        )}
      </div>
    </div>
  );
}
