// Lays out one block's operators from top to bottom.

import dagre from "@dagrejs/dagre";
import type { PlanNode } from "../../engine/hopscotch.js";
import { LINE_HEIGHT, times } from "./text.js";

/** Of the monospaced fonts in plan.css. */
const TITLE_CHARACTER = 7.3;
const DETAIL_CHARACTER = 6.4;
const MAX_CHARACTERS = 34;

/** What a view adds to an operator. The text says what the mark does, for those who cannot tell colours apart. */
export interface Note {
  text?: string;
  mark?: "hot" | "added" | "removed";
}

/** All that a layout depends on. */
export type Drawn = Pick<PlanNode, "id" | "kind" | "label" | "arguments" | "shape" | "outputs"> & { note?: string };

export interface Box {
  id: number;
  title: string;
  /** Its constant arguments, and where its value goes. */
  details: { text: string; kind: "constants" | "outputs" | "note" }[];
  x: number;
  y: number;
  width: number;
  height: number;
}

export interface Edge {
  from: number;
  to: number;
  path: string;
  label?: { text: string; x: number; y: number };
}

export interface Layout {
  width: number;
  height: number;
  boxes: Box[];
  edges: Edge[];
}

const cut = (text: string): string => (text.length > MAX_CHARACTERS ? `${text.slice(0, MAX_CHARACTERS - 1)}…` : text);

function boxOf(node: Drawn): Box {
  const constants = node.arguments.filter((argument) => argument.constant !== undefined);
  const isInfix = node.arguments.length === 2 && /^\W+$/.test(node.label);
  const [left, right] = node.arguments.map(({ constant }) => (isInfix && constant ? cut(constant) : ""));
  const title = cut(isInfix ? `${left} ${node.label} ${right}`.trim() : node.label);
  const details: Box["details"] = [];
  if (!isInfix && constants.length > 0) {
    details.push({
      kind: "constants",
      text: cut(constants.map(({ name, constant }) => (name ? `${name}=${constant}` : constant)).join(", ")),
    });
  }
  if (node.outputs.length > 0) {
    details.push({
      kind: "outputs",
      text: cut(`→ ${node.outputs.join(", ")}${node.kind === "constant" ? "" : ` : ${times(node.shape)}`}`),
    });
  }
  if (node.note) details.push({ kind: "note", text: cut(node.note) });
  const width =
    16 + Math.max(14, title.length * TITLE_CHARACTER, ...details.map(({ text }) => text.length * DETAIL_CHARACTER));
  return { id: node.id, title, details, x: 0, y: 0, width, height: 9 + LINE_HEIGHT * (1 + details.length) };
}

/** A curve through the points, which leaves and meets each of them vertically. */
function pathThrough(points: { x: number; y: number }[]): string {
  const steps = points.map(({ x, y }, position) => {
    const previous = points[position - 1];
    const middle = previous && (previous.y + y) / 2;
    return previous ? `C${previous.x},${middle} ${x},${middle} ${x},${y}` : `M${x},${y}`;
  });
  return steps.join(" ");
}

export function layOut(nodes: Drawn[]): Layout {
  const graph = new dagre.graphlib.Graph().setGraph({ ranksep: 22, nodesep: 14, edgesep: 10, marginx: 8, marginy: 6 });
  const boxes = new Map(nodes.map((node) => [node.id, { ...boxOf(node), node }]));
  const links: { from: Box; to: Box; text: string }[] = [];
  for (const box of boxes.values()) {
    graph.setNode(String(box.node.id), box);
    for (const input of new Set(box.node.arguments.map(({ node }) => boxes.get(node ?? -1)))) {
      if (!input) continue;
      // Only matrices, frames and lists have a shape worth the room.
      const text = /\d|\?/.test(input.node.shape) ? cut(times(input.node.shape)) : "";
      graph.setEdge(String(input.node.id), String(box.node.id), {
        width: text.length * DETAIL_CHARACTER,
        height: text ? 12 : 0,
        labelpos: "c",
      });
      links.push({ from: input, to: box, text });
    }
  }
  dagre.layout(graph);
  const edges = links.map(({ from, to, text }): Edge => {
    const { points = [], x = 0, y = 0 } = graph.edge(String(from.id), String(to.id));
    const bends = points.slice(1, -1);
    const port = (box: Box, toward = box.x, side: number) => {
      const reach = box.width / 2 - 8;
      return { x: box.x + Math.max(-reach, Math.min(reach, (toward - box.x) / 3)), y: box.y + (side * box.height) / 2 };
    };
    const path = pathThrough([port(from, bends[0]?.x, 1), ...bends, port(to, bends.at(-1)?.x, -1)]);
    return { from: from.id, to: to.id, path, label: text ? { text, x, y } : undefined };
  });
  const { width = 0, height = 0 } = graph.graph();
  return { width, height, boxes: [...boxes.values()], edges };
}
