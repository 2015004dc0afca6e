// One block's operators as a graph, with shapes on the edges.

import type { JSX } from "preact";
import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import type { PlanNode } from "../../engine/hopscotch.js";
import { counted } from "../format.js";
import { type Box, LINE_HEIGHT, layOut, shapeOf } from "./layout.js";

/** Laying out more would hold up the page, so it waits to be asked. */
const MAX_NODES = 300;

interface Props {
  nodes: PlanNode[];
  selected?: number;
  onSelect: (node: PlanNode) => void;
}

/** A plan may have hundreds of graphs, so each is laid out only while it is near the screen. */
export function Graph(props: Props): JSX.Element {
  const frame = useRef<HTMLDivElement>(null);
  const [away, setAway] = useState<{ height: number } | undefined>({
    height: 30 + 12 * Math.min(props.nodes.length, 30),
  });
  const [asked, setAsked] = useState(false);
  useEffect(() => {
    const watch = (entries: IntersectionObserverEntry[]): void => {
      for (const { isIntersecting, boundingClientRect } of entries)
        setAway(isIntersecting ? undefined : { height: boundingClientRect.height });
    };
    const observer = new IntersectionObserver(watch, { root: frame.current?.closest(".scroll"), rootMargin: "400px" });
    if (frame.current) observer.observe(frame.current);
    return () => observer.disconnect();
  }, []);
  const waits = props.nodes.length > MAX_NODES && !asked;
  const isAway = away && props.selected === undefined;
  return (
    <div class="graph" ref={frame} style={isAway ? away : {}}>
      {waits && (
        <button type="button" onClick={() => setAsked(true)}>
          Draw {counted(props.nodes.length, "operator")}
        </button>
      )}
      {!waits && !isAway && <Drawing {...props} />}
    </div>
  );
}

function Drawing({ nodes, selected, onSelect }: Props): JSX.Element {
  const { width, height, boxes, edges } = useMemo(() => layOut(nodes), [nodes]);
  return (
    <svg width={width} height={height} aria-label={`A graph of ${counted(nodes.length, "operator")}`}>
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
      {boxes.map((box) => (
        <Operator key={box.node.id} box={box} isSelected={box.node.id === selected} onSelect={onSelect} />
      ))}
    </svg>
  );
}

function Operator({
  box,
  isSelected,
  onSelect,
}: {
  box: Box;
  isSelected: boolean;
  onSelect: Props["onSelect"];
}): JSX.Element {
  const { node, title, details, x, y, width, height } = box;
  const element = useRef<SVGGElement>(null);
  useEffect(() => {
    if (isSelected) element.current?.scrollIntoView({ block: "nearest", inline: "nearest" });
  }, [isSelected]);
  return (
    // biome-ignore lint/a11y/useSemanticElements: SVG has no button element.
    <g
      ref={element}
      class={`node ${node.kind}`}
      transform={`translate(${x},${y - height / 2})`}
      role="button"
      tabindex={0}
      aria-pressed={isSelected}
      aria-label={`${node.label} ${shapeOf(node)}`}
      onClick={() => onSelect(node)}
      onKeyDown={({ key }) => key === "Enter" && onSelect(node)}
    >
      <rect x={-width / 2} width={width} height={height} rx={node.kind === "variable" ? 12 : 5} />
      <text class="title" y={16}>
        {title}
      </text>
      {details.map(({ text, kind }, line) => (
        <text key={kind} class={kind} y={15 + LINE_HEIGHT * (line + 1)}>
          {text}
        </text>
      ))}
    </g>
  );
}
