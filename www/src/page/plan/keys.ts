// Names for operators and blocks in links and drafts. They go by source positions, since ids change
// whenever the optimizer does.

import type { Place, PlanBlock, PlanNode } from "../../engine/hopscotch.js";

const start = ({ line, column }: Place): string => `${line}:${column}`;

export function nodeKey({ label, place, trace = [] }: PlanNode): string {
  return [label, `${start(place)}-${place.endLine}:${place.endColumn}`, ...trace.map(start)].join(" ");
}

export function blockKey({ kind, place }: PlanBlock): string {
  return `${kind} ${start(place)}`;
}
