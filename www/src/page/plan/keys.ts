// Names for operators, blocks and steps in links and projects. They go by source positions, since ids change
// whenever the optimizer does.

import type { Place, PlanBlock, PlanNode, Step } from "../../engine/hopscotch.js";

const start = ({ line, column }: Place): string => `${line}:${column}`;

export function nodeKey({ label, place, trace = [] }: Pick<PlanNode, "label" | "place" | "trace">): string {
  return [label, `${start(place)}-${place.endLine}:${place.endColumn}`, ...trace.map(start)].join(" ");
}

export function blockKey({ kind, place }: PlanBlock): string {
  return `${kind} ${start(place)}`;
}

export function stepKey({ pass, round }: Step): string {
  return `${pass} ${round}`;
}
