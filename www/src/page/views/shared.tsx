// What every view is given, and the controls that several have.

import type { JSX } from "preact";
import { useMemo, useState } from "preact/hooks";
import type { Decision, Engine, Options, Plan, PlanFunction, Profile, Variable } from "../../engine/hopscotch.js";
import { inLibrary, linesOf, ownPlace, PlaceLink, Prose, type ShowPlace } from "../format.js";
import type { Controls } from "../plan/blocks.js";
import { blockKey, nodeKey } from "../plan/keys.js";
import { type Data, type Inputs, useAnswer } from "../use-engine.js";
import type { Program, View, Workspace } from "../workspace.js";

const MAX_LISTED = 200;

export interface ViewProps extends Pick<Workspace, "view" | "pinned" | "disabled" | "cluster"> {
  engine: Engine;
  plan: Plan;
  /** What the plan was made from. */
  inputs: Inputs;
  data: Data;
  /** Of a run of this very plan, here or by the sender of a link. */
  profile?: Profile;
  /** Of the last run. */
  variables?: Variable[];
  program: () => Program;
  change: (changes: Partial<Workspace>) => void;
  changeView: (changes: Partial<View>) => void;
  showPlace: ShowPlace;
  onRun: () => void;
  notify: (message: string) => void;
}

/** Another plan than the usual one, unless `inputs` is left out. It is `null` where there are errors. */
export function useOtherPlan(
  { engine, plan, notify }: ViewProps,
  inputs: Inputs | undefined,
  changes: Options = {},
): Plan | null | undefined {
  const wanted = JSON.stringify({ ...changes, calibrated: plan.calibrated });
  const ask = useMemo(
    () =>
      inputs &&
      (async (signal: AbortSignal) =>
        (await engine.compile(inputs.script, { ...inputs.options, ...JSON.parse(wanted), signal })).plan),
    [engine, inputs, wanted],
  );
  const { answer, isCurrent } = useAnswer(ask, notify);
  return isCurrent ? answer : undefined;
}

/** For blocks that fold, and operators that show their place when they are selected. */
export function blockControls({ view, changeView, showPlace }: ViewProps): Controls {
  return {
    view,
    showPlace,
    toggle: (block) =>
      changeView({ collapsed: [...new Set(view.collapsed).symmetricDifference(new Set([blockKey(block)]))] }),
    select: (node) => {
      changeView({ selected: nodeKey(node) });
      showPlace(ownPlace(node.place, node.trace));
    },
  };
}

export const Pending = (): JSX.Element => <p class="empty pending">Compiling…</p>;

export const functionNamed = (plan: Plan | null | undefined, name: string): PlanFunction | undefined =>
  plan?.functions.find((own) => own.name === name);

/** The chosen one of `modes`, and the buttons that choose. */
export function modeOf<Mode extends string>(
  { view, changeView }: ViewProps,
  modes: [Mode, ...Mode[]],
): [Mode, JSX.Element] {
  const mode = modes.find((own) => own === view.modes[view.tab]) ?? modes[0];
  const button = (own: Mode): JSX.Element => (
    <button
      type="button"
      key={own}
      aria-pressed={own === mode}
      onClick={() => changeView({ modes: { ...view.modes, [view.tab]: own } })}
    >
      {own}
    </button>
  );
  return [
    mode,
    <span key="modes" class="controls modes">
      {modes.map(button)}
    </span>,
  ];
}

export function FunctionMenu({
  names,
  shown,
  changeView,
}: { names: string[]; shown: string } & Pick<ViewProps, "changeView">): JSX.Element | null {
  if (names.length < 2) return null;
  return (
    <select
      class="controls"
      aria-label="Function"
      value={shown}
      onChange={(event) => changeView({ function: event.currentTarget.value, selected: undefined, collapsed: [] })}
    >
      {names.map((name) => (
        <option key={name}>{name}</option>
      ))}
    </select>
  );
}

export function RunFirst({ onRun, what }: { onRun: () => void; what: string }): JSX.Element {
  return (
    <p class="empty">
      <button type="button" onClick={onRun}>
        Run the script
      </button>{" "}
      to see {what}.
    </p>
  );
}

/** Those about the user's own files first. The library's wait to be asked for. */
export function Reasons({ decisions, showPlace }: { decisions: Decision[]; showPlace: ShowPlace }): JSX.Element {
  const [more, setMore] = useState(0);
  const { own = [], others = [] } = Object.groupBy(decisions, ({ place }) => (inLibrary(place) ? "others" : "own"));
  const listed = [...own, ...others].slice(0, Math.min(own.length || 5, MAX_LISTED) + more);
  return (
    <>
      <ul class="reasons">
        {listed.map((decision) => (
          <li
            key={decision}
            class={decision.applied ? "applied" : "declined"}
            data-lines={linesOf(decision.place, decision.trace)}
          >
            <PlaceLink place={decision.place} showPlace={showPlace} />
            <span>
              <Prose text={decision.what} />
              <span class="remark">
                : <Prose text={decision.why} />
              </span>
            </span>
          </li>
        ))}
      </ul>
      {listed.length < decisions.length && (
        <button type="button" class="link controls" onClick={() => setMore(more + MAX_LISTED)}>
          Show {decisions.length - listed.length} more
        </button>
      )}
    </>
  );
}
