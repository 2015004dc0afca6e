// Numbers, places and messages as the page shows them.

import type { JSX } from "preact";
import type { Estimate, Place } from "../engine/hopscotch.js";

export const SCRIPT_NAME = "main.dml";

/** For a pane that may hold nothing else to focus. */
export const KEYBOARD_SCROLLING = { tabIndex: 0 };

export type ShowPlace = (place: Place) => void;

export function counted(count: number, noun: string): string {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

function scaled(value: number, units: string[]): string {
  const power = Math.max(0, Math.min(units.length - 1, Math.floor(Math.log10(value * 1.0005) / 3)));
  return `${Number((value / 1000 ** power).toPrecision(3))} ${units[power]}`;
}

export const bytes = (count: number): string => scaled(count, ["B", "kB", "MB", "GB", "TB", "PB"]);
export function duration(seconds: number): string {
  if (seconds < 1000) return scaled(seconds * 1e9, ["ns", "µs", "ms", "s"]);
  return seconds < 7200 ? scaled(seconds / 60, ["min"]) : scaled(seconds / 3600, ["h"]);
}

export { times } from "./plan/text.js";

export function estimated({ seconds, bytes: held, assumed }: Estimate): string {
  return `≈ ${duration(seconds)}${held > 0 ? `, ${bytes(held)}` : ""}${assumed ? " (assumed)" : ""}`;
}

export function Estimated({ estimate }: { estimate: Estimate }): JSX.Element {
  return (
    <span class="remark estimate" title="Estimated time and peak memory">
      {estimated(estimate)}
    </span>
  );
}

export const inLibrary = ({ file }: Place): boolean => file.startsWith("scripts/");

/** The innermost of these places that is in one of the user's files, or else the very innermost. */
export function ownPlace(place: Place, trace: Place[] = []): Place {
  return [place, ...trace].find((own) => !inLibrary(own)) ?? place;
}

/** For a `data-lines` attribute, by which the editor's line lights up whatever comes from it. */
export function linesOf(place: Pick<Place, "file" | "line">, trace: Place[] = []): string {
  return [place, ...trace].map(({ file, line }) => `${file.replace(/[^\w.]/g, "_")}:${line}`).join(" ");
}

/** Text in which backticks mark code. */
export function Prose({ text }: { text: string }): JSX.Element {
  return <>{text.split(/`([^`]*)`/).map((part, position) => (position % 2 ? <code key={part}>{part}</code> : part))}</>;
}

export function PlaceLink({ place, showPlace }: { place: Place; showPlace: ShowPlace }): JSX.Element {
  return (
    <button type="button" class="place link" onClick={() => showPlace(place)}>
      {place.file === SCRIPT_NAME ? `line ${place.line}` : `${place.file.split("/").pop()}:${place.line}`}
    </button>
  );
}
