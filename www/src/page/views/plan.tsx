// The plan of one function, and the details of the selected operator.

import type { JSX } from "preact";
import { useMemo, useState } from "preact/hooks";
import type { PlanBlock, PlanNode } from "../../engine/hopscotch.js";
import {
  counted,
  duration,
  Estimated,
  estimated,
  KEYBOARD_SCROLLING,
  PlaceLink,
  type ShowPlace,
  times,
} from "../format.js";
import { Blocks, type Controls } from "../plan/blocks.js";
import { Canvas } from "../plan/canvas.js";
import { nodeKey } from "../plan/keys.js";
import type { Note } from "../plan/layout.js";
import { fullKey, type Measurement, measure, parforAt } from "../plan/measurements.js";
import { everyNode } from "../plan/walk.js";
import { blockControls, FunctionMenu, functionNamed, modeOf, Pending, useOtherPlan, type ViewProps } from "./shared.js";

/** A quicker operator's cost is left to its details. */
const NOTED_SECONDS = 1e-4;

function noteOn({ estimate }: PlanNode, measured?: Measurement): Note | undefined {
  if (measured && measured.operator.seconds > NOTED_SECONDS) {
    const { operator, estimatedSeconds, isHot, isMisestimated } = measured;
    const beside = estimatedSeconds ? `, ${isMisestimated ? "not " : ""}≈ ${duration(estimatedSeconds)}` : "";
    return { text: `${isHot ? "▲ " : ""}took ${duration(operator.seconds)}${beside}`, mark: isHot ? "hot" : undefined };
  }
  return estimate && estimate.seconds > NOTED_SECONDS ? { text: estimated(estimate) } : undefined;
}

export function PlanView(props: ViewProps): JSX.Element {
  const { plan, inputs, view, profile, changeView, showPlace } = props;
  const [mode, modeButtons] = modeOf(props, ["Graph", "Instructions"]);
  const lowered = useOtherPlan(props, mode === "Instructions" ? inputs : undefined, { withInstructions: true });
  const measurements = useMemo(() => measure(plan, profile), [plan, profile]);
  const shown = functionNamed(plan, view.function) ?? plan.functions[0];
  if (!shown) return <Pending />;

  const choices = ({ kind, place }: PlanBlock): string[] => {
    const parfor = kind === "parfor" ? parforAt(place, profile) : undefined;
    return parfor?.choices.map(({ what, why }) => `${what}: ${why}`) ?? [];
  };
  const controls: Controls = {
    ...blockControls(props),
    noteOn: (node) => noteOn(node, measurements.get(fullKey(node))),
    notesOn: choices,
  };
  const node = everyNode(shown.blocks).find((own) => nodeKey(own) === view.selected);
  const callee = plan.functions[node?.callee ?? -1];
  const instructions = functionNamed(lowered, shown.name)?.instructions;
  return (
    <>
      <div class="bar">
        <FunctionMenu names={plan.functions.map(({ name }) => name)} shown={shown.name} changeView={changeView} />
        {modeButtons}
        <Search {...props} />
        <Estimated estimate={shown.estimate} />
      </div>
      {shown !== plan.functions[0] && (
        <p class="bar signature">
          <code title={shown.signature}>{times(shown.signature)}</code>
        </p>
      )}
      {mode === "Instructions" &&
        (instructions ? (
          <pre class="scroll listing" {...KEYBOARD_SCROLLING}>
            {instructions}
          </pre>
        ) : (
          <Pending />
        ))}
      {mode === "Graph" && (
        <Canvas key={shown.name}>
          {shown.blocks.length === 0 && <p class="empty">There is nothing to run.</p>}
          <Blocks blocks={shown.blocks} controls={controls} />
        </Canvas>
      )}
      {node && (
        <div class="bar details">
          <Details node={node} measured={measurements.get(fullKey(node))} showPlace={showPlace} />
          {callee && (
            <button
              type="button"
              class="controls"
              onClick={() => changeView({ function: callee.name, selected: undefined, collapsed: [] })}
            >
              Open {callee.name}
            </button>
          )}
        </div>
      )}
    </>
  );
}

/** Enter goes to the next operator of that name or variable, in any function. */
function Search({ plan, view, changeView }: ViewProps): JSX.Element {
  const [query, setQuery] = useState("");
  const matches = ({ label, outputs }: PlanNode): boolean =>
    [label, ...outputs].some((name) => name.toLowerCase().includes(query.toLowerCase()));
  const keysIn = (blocks: PlanBlock[]): string[] => [...new Set(everyNode(blocks).filter(matches).map(nodeKey))];
  const found = query
    ? plan.functions.flatMap(({ name, blocks }) => keysIn(blocks).map((selected) => ({ function: name, selected })))
    : [];
  const position = found.findIndex((own) => own.function === view.function && own.selected === view.selected);
  const next = ({ key }: KeyboardEvent): void => {
    if (key === "Enter" && found.length > 0) changeView({ ...found[(position + 1) % found.length], collapsed: [] });
  };
  return (
    <span class="controls search">
      <input
        type="search"
        aria-label="Find an operator"
        placeholder="Find, then Enter"
        value={query}
        onInput={(event) => setQuery(event.currentTarget.value)}
        onKeyDown={next}
      />
      {query && (
        <span class="remark">
          {position + 1}/{found.length}
        </span>
      )}
    </span>
  );
}

function Details({
  node,
  measured,
  showPlace,
}: {
  node: PlanNode;
  measured?: Measurement;
  showPlace: ShowPlace;
}): JSX.Element {
  const constants = node.arguments.map(({ name, constant = "·" }) => (name ? `${name}=${constant}` : constant));
  const { rows = 0, cols = 0, nonzeros } = node;
  const operator = measured?.operator;
  return (
    <>
      <code>
        <strong>{node.label}</strong>
        {constants.length > 0 && `(${constants.join(", ")})`}
      </code>
      {node.shape && <code class="remark">{times(node.shape)}</code>}
      {nonzeros !== undefined && rows * cols > 0 && (
        <span class="remark">{Number(((100 * nonzeros) / (rows * cols)).toPrecision(2))}% non-zero</span>
      )}
      {[node.place, ...(node.trace ?? []), ...(node.absorbed ?? [])].map((place) => (
        <PlaceLink key={place} place={place} showPlace={showPlace} />
      ))}
      {node.estimate && <Estimated estimate={node.estimate} />}
      {operator && (
        <span>
          {counted(operator.count, "run")}, {duration(operator.seconds)}
          {operator.shape && `, gave ${times(operator.shape)}`}
        </span>
      )}
    </>
  );
}
