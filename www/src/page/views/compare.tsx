// A pinned plan beside the current one.

import type { JSX } from "preact";
import { Canvas } from "../plan/canvas.js";
import { SideBySide } from "../plan/side-by-side.js";
import { useInputs } from "../use-engine.js";
import type { Program } from "../workspace.js";
import { FunctionMenu, functionNamed, Pending, useOtherPlan, type ViewProps } from "./shared.js";

function describe({ args, disabled }: Program): string {
  return [args, disabled.length > 0 && `without ${disabled.join(", ")}`]
    .filter(Boolean)
    .map((part) => `, ${part}`)
    .join("");
}

export function CompareView(props: ViewProps): JSX.Element {
  const { plan, pinned, data, view, program, change, changeView, showPlace } = props;
  const inputs = useInputs(pinned ?? program(), data);
  const earlier = useOtherPlan(props, pinned && inputs);
  const pin = (): void => {
    const { script, main, files, args, disabled } = program();
    change({ pinned: { script, main, files, args, disabled, label: `Pinned at ${new Date().toLocaleTimeString()}` } });
  };
  if (!pinned)
    return (
      <p class="empty">
        <button type="button" onClick={pin}>
          Pin this plan
        </button>{" "}
        Then edit the script or the switches, and see both.
      </p>
    );

  const names = [...new Set([...plan.functions, ...(earlier?.functions ?? [])].map(({ name }) => name))];
  const shown = names.includes(view.function) ? view.function : "main";
  return (
    <>
      <div class="bar controls">
        <input
          aria-label="Label of the pinned plan"
          value={pinned.label}
          onChange={(event) => change({ pinned: { ...pinned, label: event.currentTarget.value } })}
        />
        <FunctionMenu names={names} shown={shown} changeView={changeView} />
        <button type="button" onClick={pin}>
          Pin this one instead
        </button>
        <button type="button" onClick={() => change({ pinned: undefined })}>
          Unpin
        </button>
      </div>
      {earlier === undefined && <Pending />}
      {earlier === null && <p class="empty">The pinned script does not compile.</p>}
      {earlier && (
        <Canvas>
          <SideBySide
            before={{ label: pinned.label + describe(pinned), own: functionNamed(earlier, shown) }}
            after={{ label: `Now${describe(program())}`, own: functionNamed(plan, shown) }}
            showPlace={showPlace}
          />
          <details>
            <summary>The pinned script</summary>
            <pre class="diff">{pinned.script}</pre>
          </details>
        </Canvas>
      )}
    </>
  );
}
