// Each run of a pass that changed the program: what it changed, why, and what it is worth.

import { structuredPatch } from "diff";
import type { JSX } from "preact";
import type { Plan } from "../../engine/hopscotch.js";
import { duration, KEYBOARD_SCROLLING, Prose } from "../format.js";
import { stepKey } from "../plan/keys.js";
import { SideBySide } from "../plan/side-by-side.js";
import { FunctionMenu, functionNamed, modeOf, Pending, Reasons, useOtherPlan, type ViewProps } from "./shared.js";

/** Past this many changed lines, a diff would hold up the page and tell nothing. */
const MAX_EDITS = 600;

function textBefore(plan: Plan, step: number, name: string): string {
  return (
    plan.steps
      .slice(0, step)
      .flatMap(({ functions }) => functions)
      .findLast((own) => own.name === name)?.ir ?? ""
  );
}

function TextDiff({ before, after }: { before: string; after: string }): JSX.Element {
  // Operators are numbered in order, so one removal would otherwise change every later line.
  const unnumbered = (text: string): string => text.replace(/%\d+/g, "%");
  const [old, now] = [before.split("\n"), after.split("\n")];
  const hunks = structuredPatch("", "", unnumbered(before), unnumbered(after), "", "", {
    context: 4,
    maxEditLength: MAX_EDITS,
  })?.hunks;
  const lines = hunks?.flatMap(({ oldStart, newStart, lines }) => {
    let [left, right] = [oldStart - 1, newStart - 1];
    const numbered = lines.map(([sign]) => {
      const text = sign === "-" ? old[left] : now[right];
      [left, right] = [left + Number(sign !== "+"), right + Number(sign !== "-")];
      return `${sign} ${text}`;
    });
    return [...(oldStart > 1 ? ["  ⋮"] : []), ...numbered];
  });
  const kind = (line: string): string | undefined => ({ "+": "added", "-": "removed" })[line.charAt(0)];
  return (
    <pre class="diff">
      {lines?.length ? lines.map((line) => <span key={line} class={kind(line)}>{`${line}\n`}</span>) : after}
    </pre>
  );
}

function Switch({
  pass,
  disabled,
  change,
}: { pass: Plan["passes"][number] } & Pick<ViewProps, "disabled" | "change">): JSX.Element {
  const toggle = (): void => change({ disabled: [...new Set(disabled).symmetricDifference(new Set([pass.name]))] });
  return (
    <label class="switch">
      <input type="checkbox" checked={!disabled.includes(pass.name)} onChange={toggle} />
      <span>
        <strong>{pass.name}</strong>{" "}
        <span class="remark">
          <Prose text={pass.doc} />
        </span>
      </span>
    </label>
  );
}

/** What the switches that are off cost, and the way to turn them on again. */
function Worth(props: ViewProps): JSX.Element | null {
  const { plan, inputs, disabled, change } = props;
  // Just after a click, the plan is still that of the earlier switches.
  const isMeasurable = disabled.length > 0 && inputs.options.disable === disabled;
  const allOn = useOtherPlan(props, isMeasurable ? inputs : undefined, { disable: [] });
  const [now, best] = [plan, allOn].map((own) => own?.functions[0]?.estimate.seconds);
  if (disabled.length === 0) return null;
  return (
    <p class="bar worth">
      <span>
        Without {disabled.join(", ")}:{" "}
        {now !== undefined && best !== undefined
          ? `≈ ${duration(now)} in place of ${duration(best)}, ${Number((now / best || 1).toPrecision(2))} times as long`
          : "…"}
      </span>
      <button type="button" class="controls" onClick={() => change({ disabled: [] })}>
        Turn all on
      </button>
    </p>
  );
}

export function PassesView(props: ViewProps): JSX.Element {
  const { plan, inputs, view, changeView, showPlace } = props;
  const [mode, modeButtons] = modeOf(props, ["Text", "Graph"]);
  const exact = plan.steps.findIndex((step) => stepKey(step) === view.step);
  const position = Math.max(
    exact < 0 ? plan.steps.findIndex(({ pass }) => pass === view.step?.split(" ")[0]) : exact,
    Math.min(1, plan.steps.length - 1),
  );
  const step = plan.steps[position];
  const graphed = mode === "Graph" ? inputs : undefined;
  const [before, after] = [
    useOtherPlan(props, graphed, { untilStep: Math.max(0, position - 1) }),
    useOtherPlan(props, graphed, { untilStep: position }),
  ];
  const changed = step?.functions.find(({ name }) => name === view.function) ?? step?.functions[0];
  if (!step || !changed) return <Pending />;

  const own = plan.passes.filter(({ within }) => within === step.pass);
  const decisions = plan.decisions.filter(
    (decision) => decision.step === position && decision.applied && own.some(({ name }) => name === decision.pass),
  );
  const involved = own.filter(({ name }) => name === step.pass || decisions.some(({ pass }) => pass === name));
  return (
    <>
      <Worth {...props} />
      <div class="split">
        <nav class="scroll steps controls" aria-label="Steps">
          {plan.steps.slice(1).map((own) => (
            <button
              type="button"
              key={stepKey(own)}
              aria-pressed={own === step}
              onClick={() => changeView({ step: stepKey(own) })}
            >
              {own.pass}{" "}
              <span class="remark" title="Round">
                {own.round}
              </span>
            </button>
          ))}
        </nav>
        <div class="scroll report" {...KEYBOARD_SCROLLING}>
          <h2>{position > 0 ? `${step.pass}, round ${step.round}` : "No pass changed anything"}</h2>
          {involved.map((pass) => (
            <Switch key={pass.name} pass={pass} {...props} />
          ))}
          <Reasons key={position} decisions={decisions} showPlace={showPlace} />
          <div class="row">
            {modeButtons}
            <FunctionMenu names={step.functions.map(({ name }) => name)} shown={changed.name} changeView={changeView} />
          </div>
          {mode === "Text" && <TextDiff before={textBefore(plan, position, changed.name)} after={changed.ir ?? ""} />}
          {mode === "Graph" &&
            (before && after ? (
              <SideBySide
                before={{ label: "Before", own: functionNamed(before, changed.name) }}
                after={{ label: "After", own: functionNamed(after, changed.name) }}
                showPlace={showPlace}
              />
            ) : (
              <Pending />
            ))}
          <details class="controls">
            <summary>All {plan.passes.length} switches</summary>
            {plan.passes.map((pass) => (
              <Switch key={pass.name} pass={pass} {...props} />
            ))}
          </details>
        </div>
      </div>
    </>
  );
}
