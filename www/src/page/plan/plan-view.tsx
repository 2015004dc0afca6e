// The plan of one function, and the details of the selected operator.

import type { JSX } from "preact";
import type { Plan, PlanBlock, PlanNode, Profile } from "../../engine/hopscotch.js";
import { counted, duration, Estimated, inScript, PlaceLink, type ShowPlace } from "../format.js";
import type { View } from "../workspace.js";
import { Blocks, type Controls } from "./blocks.js";
import { blockKey, nodeKey } from "./keys.js";
import { shapeOf } from "./layout.js";

interface Props {
  plan: Plan;
  view: View;
  /** Of a run of this very script. */
  profile?: Profile;
  changeView: (changes: Partial<View>) => void;
  showPlace: ShowPlace;
}

function everyBlock(blocks: PlanBlock[]): PlanBlock[] {
  return blocks.flatMap((block) => [block, ...block.bodies.flatMap((body) => everyBlock(body.blocks))]);
}

export function PlanView({ plan, view, profile, changeView, showPlace }: Props): JSX.Element | null {
  const shown = plan.functions.find(({ name }) => name === view.function) ?? plan.functions[0];
  if (!shown) return null;
  const open = (name: string): void => changeView({ function: name, selected: undefined, collapsed: [] });
  const controls: Controls = {
    view,
    showPlace,
    toggle: (block) =>
      changeView({ collapsed: [...new Set(view.collapsed).symmetricDifference(new Set([blockKey(block)]))] }),
    select: (node) => {
      changeView({ selected: nodeKey(node) });
      const place = inScript(node.place, node.trace);
      if (place) showPlace(place);
    },
  };
  const node = everyBlock(shown.blocks)
    .flatMap(({ nodes }) => nodes)
    .find((own) => nodeKey(own) === view.selected);
  const callee = plan.functions[node?.callee ?? -1];
  return (
    <>
      {plan.functions.length > 1 && (
        <div class="bar functions">
          <select aria-label="Function" value={shown.name} onChange={(event) => open(event.currentTarget.value)}>
            {plan.functions.map(({ name }) => (
              <option key={name}>{name}</option>
            ))}
          </select>
          <code class="remark" title={shown.signature}>
            {shown.signature.slice(shown.name.length)}
          </code>
        </div>
      )}
      <div class="scroll plan" key={shown.name}>
        {shown.blocks.length === 0 && <p class="empty">There is nothing to run.</p>}
        <Blocks blocks={shown.blocks} controls={controls} />
      </div>
      {node && (
        <div class="bar details">
          <Details node={node} profile={profile} showPlace={showPlace} />
          {callee && (
            <button type="button" onClick={() => open(callee.name)}>
              Open {callee.name}
            </button>
          )}
        </div>
      )}
    </>
  );
}

function Details({ node, profile, showPlace }: Pick<Props, "profile" | "showPlace"> & { node: PlanNode }): JSX.Element {
  const { file, line, column, endColumn } = node.place;
  const runs = profile?.operators.filter(
    (own) =>
      own.name === node.label &&
      own.file === file &&
      own.line === line &&
      own.column === column &&
      own.endColumn === endColumn,
  );
  const total = (key: "count" | "seconds"): number => runs?.reduce((sum, own) => sum + own[key], 0) ?? 0;
  const constants = node.arguments.map(({ name, constant = "·" }) => (name ? `${name}=${constant}` : constant));
  return (
    <>
      <code>
        <strong>{node.label}</strong>
        {constants.length > 0 && `(${constants.join(", ")})`}
      </code>
      {node.shape && <code class="remark">{shapeOf(node)}</code>}
      {[node.place, ...(node.trace ?? [])].map((place) => (
        <PlaceLink key={place} place={place} showPlace={showPlace} />
      ))}
      {node.estimate && <Estimated estimate={node.estimate} />}
      {total("count") > 0 && (
        <span>
          {counted(total("count"), "run")}, {duration(total("seconds"))}
        </span>
      )}
    </>
  );
}
