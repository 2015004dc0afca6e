// Control flow as nested boxes that fold, each with its graph.

import type { JSX } from "preact";
import type { PlanBlock, PlanNode } from "../../engine/hopscotch.js";
import { Estimated, PlaceLink, Prose, type ShowPlace } from "../format.js";
import type { View } from "../workspace.js";
import { Graph } from "./graph.js";
import { blockKey, nodeKey } from "./keys.js";

export interface Controls {
  view: View;
  toggle: (block: PlanBlock) => void;
  select: (node: PlanNode) => void;
  showPlace: ShowPlace;
}

export function Blocks({ blocks, controls }: { blocks: PlanBlock[]; controls: Controls }): JSX.Element {
  return (
    <>
      {blocks.map((block) => (
        <Block key={block.id} block={block} controls={controls} />
      ))}
    </>
  );
}

function Block({ block, controls }: { block: PlanBlock; controls: Controls }): JSX.Element {
  const { view, toggle, select, showPlace } = controls;
  const isOpen = !view.collapsed.includes(blockKey(block));
  // A header that computes nothing reads better as a line than as a graph.
  const isSimple =
    block.kind !== "block" && block.nodes.every(({ kind }) => kind === "constant" || kind === "variable");
  const parts = block.nodes.flatMap(({ outputs, label }) =>
    outputs.map((role) => (role === "condition" ? label : `${role} ${label}`)),
  );
  const bodies = block.bodies.filter(({ blocks }) => blocks.length > 0);
  return (
    <div class={`block ${block.kind}-block`}>
      <div class="heading">
        <button type="button" class="fold" aria-expanded={isOpen} onClick={() => toggle(block)}>
          {block.kind}
        </button>
        {isSimple && <code>{parts.join(" ")}</code>}
        <PlaceLink place={block.place} showPlace={showPlace} />
        <Estimated estimate={block.estimate} />
      </div>
      {isOpen && (
        <>
          {[...block.notes, ...block.assumptions].map((note) => (
            <p key={note} class="remark">
              <Prose text={note} />
            </p>
          ))}
          {!isSimple && block.nodes.length > 0 && (
            <Graph
              nodes={block.nodes}
              selected={block.nodes.find((node) => nodeKey(node) === view.selected)?.id}
              onSelect={select}
            />
          )}
          {bodies.map(({ label, blocks }) => (
            <div key={label} class="body">
              {label !== "body" && <p class="remark">{label}</p>}
              <Blocks blocks={blocks} controls={controls} />
            </div>
          ))}
        </>
      )}
    </div>
  );
}
