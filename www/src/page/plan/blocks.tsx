// Control flow as nested boxes that fold, each with its graph.

import type { JSX } from "preact";
import type { PlanBlock, PlanNode } from "../../engine/hopscotch.js";
import { Estimated, linesOf, PlaceLink, Prose, type ShowPlace } from "../format.js";
import type { View } from "../workspace.js";
import { Graph } from "./graph.js";
import { blockKey, nodeKey } from "./keys.js";
import type { Note } from "./layout.js";

export interface Controls {
  view: Pick<View, "selected" | "collapsed">;
  noteOn?: (node: PlanNode) => Note | undefined;
  /** Besides the plan's own. */
  notesOn?: (block: PlanBlock) => string[];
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
  const { view, noteOn, notesOn, toggle, select, showPlace } = controls;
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
      <div class="heading" data-lines={block.kind === "block" ? undefined : linesOf(block.place)}>
        <button type="button" class="fold" aria-expanded={isOpen} onClick={() => toggle(block)}>
          {block.kind}
        </button>
        {isSimple && <code>{parts.join(" ")}</code>}
        <PlaceLink place={block.place} showPlace={showPlace} />
        <Estimated estimate={block.estimate} />
      </div>
      {isOpen && (
        <>
          {[...block.notes, ...block.assumptions, ...(notesOn?.(block) ?? [])].map((note) => (
            <p key={note} class="remark">
              <Prose text={note} />
            </p>
          ))}
          {!isSimple && block.nodes.length > 0 && (
            <Graph
              nodes={block.nodes}
              selected={block.nodes.find((node) => nodeKey(node) === view.selected)?.id}
              noteOn={noteOn}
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
