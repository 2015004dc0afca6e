// A matrix or a frame as a table, of which only the visible cells exist.

import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { FrameValue, MatrixValue } from "../../engine/hopscotch.js";
import { KEYBOARD_SCROLLING } from "../format.js";

/** In pixels, as in views.css. */
const [ROW, COLUMN] = [22, 96];
/** Browsers refuse a much larger element, so beyond this a pixel stands for more. */
const MAX_EXTENT = 8e6;

export interface Grid {
  rows: number;
  cols: number;
  names?: string[];
  cell: (row: number, col: number) => number | boolean | string | null;
}

export function gridOf(value: MatrixValue | FrameValue): Grid {
  if ("values" in value)
    return { rows: value.rows, cols: value.cols, cell: (row, col) => value.values[row * value.cols + col] ?? null };
  const { names, columns } = value;
  return {
    rows: columns[0]?.length ?? 0,
    cols: columns.length,
    names,
    cell: (row, col) => columns[col]?.[row] ?? null,
  };
}

export const short = (cell: unknown): string =>
  String(typeof cell === "number" && !Number.isInteger(cell) ? Number(cell.toPrecision(6)) : (cell ?? ""));

/** The positions to show along one axis, once it is scrolled that share of the way. */
function visible(count: number, size: number, share: number, room: number): number[] {
  const fitting = Math.max(1, Math.floor(room / size) - 1);
  const first = Math.round(share * Math.max(0, count - fitting));
  return Array.from({ length: Math.min(count - first, Math.ceil(Math.max(room, 1200) / size)) }, (_, at) => first + at);
}

export function GridTable({ grid }: { grid: Grid }): JSX.Element {
  const [{ down, across, height, width }, setWindow] = useState({ down: 0, across: 0, height: 0, width: 0 });
  const track = ({
    scrollTop,
    scrollLeft,
    scrollHeight,
    scrollWidth,
    clientHeight: height,
    clientWidth: width,
  }: HTMLElement): void =>
    setWindow({
      down: Math.min(1, scrollTop / (scrollHeight - height) || 0),
      across: Math.min(1, scrollLeft / (scrollWidth - width) || 0),
      height,
      width,
    });
  const [rows, cols] = [visible(grid.rows, ROW, down, height), visible(grid.cols, COLUMN, across, width)];
  const extent = {
    height: `${Math.min(MAX_EXTENT, (grid.rows + 2) * ROW)}px`,
    width: `${Math.min(MAX_EXTENT, (grid.cols + 1) * COLUMN)}px`,
  };
  return (
    <div class="scroll grid" {...KEYBOARD_SCROLLING} onScroll={(event) => track(event.currentTarget)}>
      <div style={extent}>
        <div class="window">
          <table class="numbers" aria-rowcount={grid.rows + 1}>
            <thead>
              <tr>
                <td />
                {cols.map((col) => (
                  <th key={col} scope="col">
                    {grid.names?.[col] ?? col + 1}
                  </th>
                ))}
              </tr>
            </thead>
            <tbody>
              {rows.map((row) => (
                <tr key={row}>
                  <th scope="row">{row + 1}</th>
                  {cols.map((col) => (
                    <td key={col} title={String(grid.cell(row, col))}>
                      {short(grid.cell(row, col))}
                    </td>
                  ))}
                </tr>
              ))}
            </tbody>
          </table>
        </div>
      </div>
    </div>
  );
}
