// Two versions of a function, with the operators that only one of them has marked.

import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { PlanFunction, PlanNode } from "../../engine/hopscotch.js";
import { Estimated, ownPlace, type ShowPlace } from "../format.js";
import { Blocks, type Controls } from "./blocks.js";
import { blockKey } from "./keys.js";
import { everyNode } from "./walk.js";

export interface Side {
  label: string;
  own?: PlanFunction;
}

/** By what they compute and not where they stand, which an edit changes. */
function unmatched({ own }: Side, other: Side): Set<PlanNode> {
  const key = ({ label, shape }: PlanNode): string => `${label} ${shape}`;
  const left = Map.groupBy(everyNode(other.own?.blocks ?? []), key);
  return new Set(everyNode(own?.blocks ?? []).filter((node) => !left.get(key(node))?.pop()));
}

export function SideBySide({
  before,
  after,
  showPlace,
}: {
  before: Side;
  after: Side;
  showPlace: ShowPlace;
}): JSX.Element {
  const [collapsed, setCollapsed] = useState(new Set<string>());
  const column = (side: Side, other: Side, mark: "added" | "removed"): JSX.Element => {
    const marked = unmatched(side, other);
    const controls: Controls = {
      view: { collapsed: [...collapsed] },
      noteOn: (node) => (marked.has(node) ? { mark, text: mark === "added" ? "+ new" : "− gone" } : undefined),
      toggle: (block) => setCollapsed(collapsed.symmetricDifference(new Set([blockKey(block)]))),
      select: ({ place, trace }) => showPlace(ownPlace(place, trace)),
      showPlace,
    };
    return (
      <section aria-label={side.label}>
        <h3>
          {side.label} {side.own && <Estimated estimate={side.own.estimate} />}
        </h3>
        {side.own ? (
          <Blocks blocks={side.own.blocks} controls={controls} />
        ) : (
          <p class="empty">It has no such function.</p>
        )}
      </section>
    );
  };
  return (
    <div class="sides">
      {column(before, after, "removed")}
      {column(after, before, "added")}
    </div>
  );
}
