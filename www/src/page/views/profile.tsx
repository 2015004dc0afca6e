// Where a run's time went, beside what was estimated, and what was compiled again on the way.

import type { JSX } from "preact";
import {
  bytes,
  counted,
  duration,
  estimated,
  KEYBOARD_SCROLLING,
  linesOf,
  ownPlace,
  PlaceLink,
  times,
} from "../format.js";
import { nodeKey } from "../plan/keys.js";
import { type Measurement, measure } from "../plan/measurements.js";
import { Reasons, RunFirst, type ViewProps } from "./shared.js";

const MAX_ROWS = 60;

function Row({ measured, changeView, showPlace }: { measured: Measurement } & ViewProps): JSX.Element {
  const { operator, node, functionName, estimatedSeconds, share, isHot, isMisestimated } = measured;
  const showInPlan = (): void =>
    node && changeView({ tab: "plan", function: functionName, selected: nodeKey(node), collapsed: [] });
  return (
    <tr data-lines={linesOf(operator, operator.trace)}>
      <td>
        {node ? (
          <button type="button" class="link" title="Show in the plan" onClick={showInPlan}>
            <code>{operator.name}</code>
          </button>
        ) : (
          <code>{operator.name}</code>
        )}
      </td>
      <td>
        <PlaceLink place={ownPlace(operator, operator.trace)} showPlace={showPlace} />
      </td>
      <td class="number">{operator.count.toLocaleString("en")}</td>
      <td class="number share" style={{ "--share": `${100 * share}%` }}>
        {isHot && <strong class="hot">▲ </strong>}
        {duration(operator.seconds)}
      </td>
      <td class="number">
        {isMisestimated && <strong class="off">≠ </strong>}
        {estimatedSeconds === undefined ? "?" : duration(estimatedSeconds)}
      </td>
      <td>
        <code title={bytes(operator.bytes)}>{times(operator.shape)}</code>
        {node && node.shape !== operator.shape && /\d|\?/.test(node.shape) && (
          <span class="remark"> (planned: {times(node.shape)})</span>
        )}
      </td>
    </tr>
  );
}

export function ProfileView(props: ViewProps): JSX.Element {
  const { plan, profile, onRun, showPlace } = props;
  if (!profile) return <RunFirst onRun={onRun} what="where its time goes" />;
  const [measurements, estimate] = [[...measure(plan, profile).values()], plan.functions[0]?.estimate];
  return (
    <div class="scroll report" {...KEYBOARD_SCROLLING}>
      <h2>
        {duration(profile.seconds)} on {counted(profile.threads, "thread")}{" "}
        {estimate && <span class="remark">estimated here at {estimated(estimate)}</span>}
      </h2>
      <p class="remark">
        ▲ marks a hot spot, and ≠ an estimate that is off by more than a factor of 2. Arithmetic on scalars is not
        listed.
      </p>
      <table>
        <thead>
          <tr>
            <th>Operator</th>
            <th>At</th>
            <th class="number">Runs</th>
            <th class="number">Measured</th>
            <th class="number">Estimated</th>
            <th>Result</th>
          </tr>
        </thead>
        <tbody>
          {measurements.slice(0, MAX_ROWS).map((measured) => (
            <Row key={measured.operator} measured={measured} {...props} />
          ))}
        </tbody>
      </table>
      {measurements.length > MAX_ROWS && <p class="remark">And {measurements.length - MAX_ROWS} quicker ones.</p>}
      {profile.recompilationCount > 0 && (
        <h2>
          {counted(profile.recompilationCount, "recompilation")}, in {duration(profile.recompilationSeconds)}
        </h2>
      )}
      {profile.recompilations.map((own, position) => (
        <details key={own} open={position === 0} data-lines={linesOf(own)}>
          <summary>
            The {own.kind} at {own.file.split("/").pop()}:{own.line}, for <code>{times(own.signature)}</code>
          </summary>
          <Reasons decisions={own.decisions} showPlace={showPlace} />
          <pre class="diff">{own.ir}</pre>
        </details>
      ))}
    </div>
  );
}
