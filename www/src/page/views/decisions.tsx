// What the optimizer did and declined to do, pass by pass.

import type { JSX } from "preact";
import { KEYBOARD_SCROLLING } from "../format.js";
import { Reasons, type ViewProps } from "./shared.js";

export function DecisionsView({ plan, showPlace }: ViewProps): JSX.Element {
  if (plan.decisions.length === 0) return <p class="empty">The optimizer found nothing to change.</p>;
  return (
    <div class="scroll report" {...KEYBOARD_SCROLLING}>
      <p class="remark">What the optimizer did. What it declined to do is in italics.</p>
      {Array.from(
        Map.groupBy(plan.decisions, ({ pass }) => pass),
        ([pass, decisions]) => (
          <section key={pass}>
            <h2>{pass}</h2>
            <Reasons decisions={decisions} showPlace={showPlace} />
          </section>
        ),
      )}
    </div>
  );
}
