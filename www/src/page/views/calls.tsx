// Who calls whom with what, and what became of the other calls.

import type { JSX } from "preact";
import type { Call, Plan, PlanNode } from "../../engine/hopscotch.js";
import { estimated, KEYBOARD_SCROLLING, linesOf, PlaceLink, times } from "../format.js";
import { Graph } from "../plan/graph.js";
import { everyBlock } from "../plan/walk.js";
import { Reasons, type ViewProps } from "./shared.js";

const MAX_SITES = 300;
const TOPICS: [string, string[]][] = [
  ["Inlined or kept", ["inline", "forward-calls", "resolve-eval"]],
  ["Specialized", ["specialize", "propagate-sizes", "propagate-literals"]],
  ["Removed", ["remove-unused-functions", "remove-unused-results"]],
];

/** The functions as operators whose inputs are their callers. */
function asNodes({ functions, calls }: Plan): PlanNode[] {
  return functions.map(({ name, place }, id) => {
    const callers = calls.filter(({ caller, callee }) => callee === id && caller !== id);
    return {
      id,
      kind: "call",
      label: name,
      place,
      shape: "",
      outputs: [],
      arguments: callers.map(({ caller }) => ({ node: caller })),
    };
  });
}

export function CallsView({ plan, changeView, showPlace }: ViewProps): JSX.Element {
  const blocks = plan.functions.map((own) => everyBlock(own.blocks));
  const given = ({ caller, block, node }: Call): string => {
    const find = (wanted?: number): PlanNode | undefined =>
      blocks[caller]?.[block]?.nodes.find(({ id }) => id === wanted);
    return times(
      find(node)
        ?.arguments.map((own) => own.constant ?? find(own.node)?.shape)
        .join("; ") ?? "",
    );
  };
  const note = ({ id }: PlanNode): string | undefined => {
    const own = plan.functions[id];
    return (
      own &&
      (own.recursion === "none" ? estimated({ ...own.estimate, assumed: false }) : `↻ ${own.recursion} recursion`)
    );
  };
  return (
    <div class="scroll report" {...KEYBOARD_SCROLLING}>
      <h2>The functions that are left</h2>
      <p class="remark">Each stands below its callers. Choose one to see its plan.</p>
      <Graph
        nodes={asNodes(plan)}
        noteOn={(node) => ({ text: note(node) })}
        onSelect={({ label }) => changeView({ tab: "plan", function: label, selected: undefined, collapsed: [] })}
      />
      {plan.calls.length > 0 && (
        <table>
          <thead>
            <tr>
              <th>At</th>
              <th>Caller</th>
              <th>Callee</th>
              <th>Arguments</th>
            </tr>
          </thead>
          <tbody>
            {plan.calls.slice(0, MAX_SITES).map((call) => (
              <tr key={call} data-lines={linesOf(call.place)}>
                <td>
                  <PlaceLink place={call.place} showPlace={showPlace} />
                </td>
                <td>{plan.functions[call.caller]?.name}</td>
                <td>{plan.functions[call.callee ?? -1]?.name ?? "any, through eval"}</td>
                <td>
                  <code>{given(call)}</code>
                </td>
              </tr>
            ))}
          </tbody>
        </table>
      )}
      {plan.calls.length > MAX_SITES && <p class="remark">And {plan.calls.length - MAX_SITES} more.</p>}
      {TOPICS.map(([title, passes]) => {
        const decisions = plan.decisions.filter(({ pass }) => passes.includes(pass));
        return (
          decisions.length > 0 && (
            <section key={title}>
              <h2>{title}</h2>
              <Reasons decisions={decisions} showPlace={showPlace} />
            </section>
          )
        );
      })}
    </div>
  );
}
