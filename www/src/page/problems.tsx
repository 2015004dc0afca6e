import type { JSX } from "preact";
import type { Diagnostic } from "../engine/hopscotch.js";
import { PlaceLink, Prose, type ShowPlace } from "./format.js";

export function Problems({
  diagnostics,
  showPlace,
}: {
  diagnostics: Diagnostic[];
  showPlace: ShowPlace;
}): JSX.Element | null {
  if (diagnostics.length === 0) return null;
  return (
    <ul class="problems" aria-label="Problems">
      {diagnostics.map((diagnostic) => (
        <li key={diagnostic} class={diagnostic.severity}>
          <div>
            <strong>{diagnostic.severity}</strong> <PlaceLink place={diagnostic} showPlace={showPlace} />{" "}
            <Prose text={diagnostic.message} />
          </div>
          {diagnostic.labels.map((label) => (
            <div key={label} class="remark">
              <PlaceLink place={label} showPlace={showPlace} /> <Prose text={label.message} />
            </div>
          ))}
          {diagnostic.hint && (
            <div class="remark">
              hint: <Prose text={diagnostic.hint} />
            </div>
          )}
          {diagnostic.trace.map((call) => (
            <div key={call} class="remark">
              called from <PlaceLink place={call} showPlace={showPlace} />
            </div>
          ))}
        </li>
      ))}
    </ul>
  );
}
