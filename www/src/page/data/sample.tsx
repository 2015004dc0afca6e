// The first rows of a table as they are written, under each column's type, missing count and distribution.

import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Dialect, Distribution } from "../../engine/hopscotch.js";
import { counted } from "../format.js";
import { short } from "./grid.js";
import type { CellType } from "./read-line.js";

const COLUMNS_AT_ONCE = 30;

function Spread({ distribution }: { distribution: Distribution }): JSX.Element {
  if ("distinct" in distribution) {
    const commonest = distribution.commonest.map(([text, count]) => `${text} (${count})`).join(", ");
    return (
      <span class="commonest" title={commonest}>
        {distribution.distinct.toLocaleString("en")} distinct
        <br />
        {commonest}
      </span>
    );
  }
  const { min, max, bins } = distribution;
  const highest = Math.max(...bins);
  const bars = bins.map((count, at) => `M${4 * at} 16h3v${-Math.ceil((16 * count) / highest)}h-3z`);
  return (
    <>
      <svg class="histogram" viewBox={`0 0 ${4 * bins.length} 16`} role="img" aria-label="Histogram">
        <path d={bars.join("")} />
      </svg>
      {short(min)} to {short(max)}
    </>
  );
}

interface Props {
  dialect: Dialect;
  types: CellType[];
  onType: (column: number, type: CellType) => void;
}

export function Sample({ dialect, types, onType }: Props): JSX.Element {
  const [limit, setLimit] = useState(COLUMNS_AT_ONCE);
  const { rows, surveyedRows, sample } = dialect;
  const columns = dialect.columns
    .slice(0, limit)
    .map((column, at) => ({ ...column, at, name: column.name || `${at + 1}` }));
  return (
    <>
      <p class="remark">
        {counted(rows, "row")} and {counted(types.length, "column")}.
        {sample.length < rows && ` The first ${sample.length} rows are shown.`}
        {surveyedRows < rows && ` Types and counts are from the first ${surveyedRows.toLocaleString("en")}.`}{" "}
        {limit < types.length && (
          <button type="button" class="link" onClick={() => setLimit(limit * 4)}>
            Show more than {limit} columns
          </button>
        )}
      </p>
      <table class="numbers">
        <thead>
          <tr>
            {columns.map(({ at, name }) => (
              <th key={at}>
                {name}{" "}
                <select
                  aria-label={`Type of ${name}`}
                  value={types[at]}
                  onChange={(event) => onType(at, event.currentTarget.value as CellType)}
                >
                  <option value="double">number</option>
                  <option value="boolean">logical</option>
                  <option value="string">text</option>
                </select>
              </th>
            ))}
          </tr>
          <tr>
            {columns.map(({ at, missing, distribution }) => (
              <td key={at} class="remark spread">
                <Spread distribution={distribution} />
                <div class={missing > 0 ? "caution" : undefined}>{missing.toLocaleString("en")} missing</div>
              </td>
            ))}
          </tr>
        </thead>
        <tbody>
          {sample.map((row) => (
            <tr key={row}>
              {columns.map(({ at }) => (
                <td key={at}>{row[at]}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </>
  );
}
