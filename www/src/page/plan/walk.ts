import type { PlanBlock, PlanNode } from "../../engine/hopscotch.js";

/** In source order, which is that of their ids. */
export function everyBlock(blocks: PlanBlock[]): PlanBlock[] {
  return blocks.flatMap((block) => [block, ...block.bodies.flatMap((body) => everyBlock(body.blocks))]);
}

export function everyNode(blocks: PlanBlock[]): PlanNode[] {
  return everyBlock(blocks).flatMap(({ nodes }) => nodes);
}
