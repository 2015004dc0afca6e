// One block's operators as a graph, with shapes on the edges.

import { createContext, type JSX } from "preact";
import { useContext, useEffect, useRef, useState } from "preact/hooks";
import type { PlanNode } from "../../engine/hopscotch.js";
import { counted, linesOf, times } from "../format.js";
import type { Box, Layout, Note } from "./layout.js";
import { LINE_HEIGHT } from "./text.js";
import { useLayout } from "./use-layout.js";

/** Drawing more would hold up the page, so it waits to be asked. */
const MAX_NODES = 400;
/** A wide graph shrinks this far to fit, and then scrolls. */
const LEAST_SCALE = 0.6;

/** While a view is exported, all of it is drawn. */
export const Exporting = createContext(false);

interface Props {
  nodes: PlanNode[];
  selected?: number;
  noteOn?: (node: PlanNode) => Note | undefined;
  onSelect: (node: PlanNode) => void;
}

function listing(nodes: PlanNode[]): string {
  const line = ({ id, label, arguments: given, shape, outputs }: PlanNode): string => {
    const inputs = given.map(({ name, node, constant }) => `${name ? `${name}=` : ""}${constant ?? `%${node}`}`);
    return `%${id} = ${label}${given.length ? `(${inputs.join(", ")})` : ""}${shape && ` : ${shape}`}${outputs.length ? ` -> ${outputs.join(", ")}` : ""}`;
  };
  return nodes.map(line).join("\n");
}

/** A plan may have hundreds of graphs, so each is drawn only while it is near the screen. */
export function Graph(props: Props): JSX.Element {
  const { nodes, selected, noteOn } = props;
  const [frame, isExporting] = [useRef<HTMLDivElement>(null), useContext(Exporting)];
  const [isNear, setNear] = useState(false);
  const lastHeight = useRef(30 + 12 * Math.min(nodes.length, 30));
  const [asked, setAsked] = useState(false);
  useEffect(() => {
    const watch = (entries: IntersectionObserverEntry[]): void => {
      const isNear = entries.at(-1)?.isIntersecting ?? false;
      // It keeps its room while it is away, so that nothing jumps.
      if (!isNear && frame.current) lastHeight.current = frame.current.offsetHeight;
      setNear(isNear);
    };
    const observer = new IntersectionObserver(watch, {
      root: frame.current?.closest(".scroll"),
      rootMargin: "300px",
    });
    if (frame.current) observer.observe(frame.current);
    return () => observer.disconnect();
  }, [frame]);
  const waits = nodes.length > MAX_NODES && !asked && !isExporting;
  const isWanted = !waits && (isNear || isExporting || selected !== undefined);
  const drawn = (node: PlanNode) => ({
    id: node.id,
    kind: node.kind,
    label: node.label,
    arguments: node.arguments,
    shape: node.shape,
    outputs: node.outputs,
    note: noteOn?.(node)?.text,
  });
  const { layout, isCurrent } = useLayout(isWanted ? nodes.map(drawn) : undefined);

  return (
    <div
      class={isWanted && !isCurrent ? "graph pending" : "graph"}
      ref={frame}
      style={waits || (isWanted && layout) ? {} : { height: `${lastHeight.current}px` }}
      data-listing={isExporting ? listing(nodes) : undefined}
    >
      {waits && (
        <button type="button" onClick={() => setAsked(true)}>
          Draw {counted(nodes.length, "operator")}
        </button>
      )}
      {isWanted && layout && <Drawing {...props} layout={layout} />}
      {isWanted && layout === null && <pre>{listing(nodes)}</pre>}
    </div>
  );
}

function Drawing({ nodes, selected, noteOn, onSelect, layout }: Props & { layout: Layout }): JSX.Element {
  const [{ width, height, boxes, edges }, byId] = [layout, new Map(nodes.map((node) => [node.id, node]))];
  const operator = (box: Box): JSX.Element | undefined => {
    const node = byId.get(box.id);
    return (
      node && (
        <Operator
          key={box.id}
          {...{ box, node, onSelect }}
          mark={noteOn?.(node)?.mark}
          isSelected={box.id === selected}
        />
      )
    );
  };
  return (
    // biome-ignore lint/a11y/useSemanticElements: SVG has no fieldset.
    <svg
      width={width}
      viewBox={`0 0 ${width} ${height}`}
      style={{ minWidth: `${LEAST_SCALE * width}px` }}
      role="group"
      aria-label={`A graph of ${counted(nodes.length, "operator")}`}
    >
      {edges.map(({ from, to, path }) => (
        <path key={`${from} ${to}`} d={path} class={from === selected || to === selected ? "edge near" : "edge"} />
      ))}
      {edges.map(
        ({ from, to, label }) =>
          label && (
            <text key={`${from} ${to}`} class="shape" x={label.x} y={label.y + 4}>
              {label.text}
            </text>
          ),
      )}
      {boxes.map(operator)}
    </svg>
  );
}

interface OperatorProps extends Pick<Props, "onSelect">, Pick<Note, "mark"> {
  box: Box;
  node: PlanNode;
  isSelected: boolean;
}

function Operator({ box, node, mark, isSelected, onSelect }: OperatorProps): JSX.Element {
  const { title, details, x, y, width, height } = box;
  const element = useRef<SVGGElement>(null);
  useEffect(() => {
    if (isSelected) element.current?.scrollIntoView({ block: "nearest", inline: "nearest" });
  }, [isSelected]);
  return (
    // biome-ignore lint/a11y/useSemanticElements: SVG has no button element.
    <g
      ref={element}
      class={`node ${node.kind} ${mark ?? ""}`}
      transform={`translate(${x},${y - height / 2})`}
      role="button"
      tabindex={0}
      aria-pressed={isSelected}
      aria-label={[title, ...details.map(({ text }) => text), times(node.shape)].join(" ")}
      data-lines={linesOf(node.place, [...(node.trace ?? []), ...(node.absorbed ?? [])])}
      onClick={() => onSelect(node)}
      onKeyDown={({ key }) => key === "Enter" && onSelect(node)}
    >
      <rect
        class="halo"
        x={-width / 2 - 3}
        y={-3}
        width={width + 6}
        height={height + 6}
        rx={node.kind === "variable" ? 15 : 8}
      />
      <rect x={-width / 2} width={width} height={height} rx={node.kind === "variable" ? 12 : 5} />
      <text class="title" y={16}>
        {`${title} `}
      </text>
      {details.map(({ text, kind }, line) => (
        <text key={kind} class={kind} y={15 + LINE_HEIGHT * (line + 1)}>
          {`${text} `}
        </text>
      ))}
    </g>
  );
}
