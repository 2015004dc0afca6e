// Numbers, places and messages as the page shows them.

import type { JSX } from "preact";
import type { Estimate, Place } from "../engine/hopscotch.js";

export const SCRIPT_NAME = "main.dml";

export type ShowPlace = (place: Place) => void;

export function counted(count: number, noun: string): string {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

function scaled(value: number, units: string[]): string {
  const power = Math.max(0, Math.min(units.length - 1, Math.floor(Math.log10(value) / 3)));
  return `${Number((value / 1000 ** power).toPrecision(3))} ${units[power]}`;
}

export const bytes = (count: number): string => scaled(count, ["B", "kB", "MB", "GB", "TB"]);
export const duration = (seconds: number): string => scaled(seconds * 1e9, ["ns", "µs", "ms", "s"]);

export function Estimated({ estimate: { seconds, bytes: held, assumed } }: { estimate: Estimate }): JSX.Element {
  return (
    <span
      class="remark estimate"
      title={`Estimated time and peak memory${assumed ? ", resting on an assumption" : ""}`}
    >
      ≈ {duration(seconds)}
      {held > 0 && `, ${bytes(held)}`}
      {assumed && " (assumed)"}
    </span>
  );
}

/** The innermost of these places that is in the script being edited. */
export function inScript(place: Place, trace: Place[] = []): Place | undefined {
  return [place, ...trace].find(({ file }) => file === SCRIPT_NAME);
}

/** Text in which backticks mark code. */
export function Prose({ text }: { text: string }): JSX.Element {
  return <>{text.split(/`([^`]*)`/).map((part, position) => (position % 2 ? <code key={part}>{part}</code> : part))}</>;
}

export function PlaceLink({ place, showPlace }: { place: Place; showPlace: ShowPlace }): JSX.Element {
  if (place.file !== SCRIPT_NAME) return <span class="place">{`${place.file.split("/").pop()}:${place.line}`}</span>;
  return (
    <button type="button" class="place link" onClick={() => showPlace(place)}>
      line {place.line}
    </button>
  );
}
