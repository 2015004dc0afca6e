// What the optimizer did and declined to do, pass by pass.

import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Decision, Plan } from "../engine/hopscotch.js";
import { PlaceLink, Prose, SCRIPT_NAME, type ShowPlace } from "./format.js";

export function Decisions({ plan, showPlace }: { plan: Plan; showPlace: ShowPlace }): JSX.Element {
  if (plan.decisions.length === 0) return <p class="empty">The optimizer found nothing to change.</p>;
  const byPass = Map.groupBy(plan.decisions, (decision) => decision.pass);
  return (
    <div class="scroll decisions">
      {Array.from(byPass, ([pass, decisions]) => (
        <PassDecisions key={pass} pass={pass} decisions={decisions} showPlace={showPlace} />
      ))}
    </div>
  );
}

function PassDecisions({
  pass,
  decisions,
  showPlace,
}: {
  pass: string;
  decisions: Decision[];
  showPlace: ShowPlace;
}): JSX.Element {
  const [withOthers, setWithOthers] = useState(false);
  const own = decisions.filter(({ place }) => place.file === SCRIPT_NAME);
  return (
    <section>
      <h2>{pass}</h2>
      <ul>
        {(withOthers ? decisions : own).map((decision) => (
          <li key={decision} class={decision.applied ? "applied" : "declined"}>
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
      {!withOthers && own.length < decisions.length && (
        <button type="button" class="link" onClick={() => setWithOthers(true)}>
          Show {decisions.length - own.length} in other files
        </button>
      )}
    </section>
  );
}
