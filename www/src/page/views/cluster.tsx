// What SystemDS would do with the script on a cluster, at sizes that need no data, and the export.

import type { JSX } from "preact";
import { useMemo, useState } from "preact/hooks";
import type { Diagnostic, Forecast, ParforForecast, Placement, Plan } from "../../engine/hopscotch.js";
import { ClusterForm, SizesForm } from "../cluster/forms.js";
import { clusterOf, typedMetadata } from "../cluster/settings.js";
import { download } from "../download.js";
import { bytes, counted, Estimated, KEYBOARD_SCROLLING, linesOf, PlaceLink, Prose, type ShowPlace } from "../format.js";
import { Blocks } from "../plan/blocks.js";
import type { Note } from "../plan/layout.js";
import { everyBlock } from "../plan/walk.js";
import { Problems } from "../problems.js";
import { blockControls, FunctionMenu, functionNamed, modeOf, Pending, useOtherPlan, type ViewProps } from "./shared.js";

const MAX_LISTED = 300;

export function ClusterView(props: ViewProps): JSX.Element {
  const { inputs, cluster, change, showPlace } = props;
  const [mode, modeButtons] = modeOf(props, ["Summary", "Graph"]);
  const files = useMemo(() => ({ ...inputs.options.files, ...typedMetadata(cluster) }), [inputs, cluster]);
  const atScale = useMemo(() => ({ ...inputs, options: { ...inputs.options, files } }), [inputs, files]);
  const plan = useOtherPlan(props, atScale, { cluster: clusterOf(cluster) });
  const estimate = plan?.functions[0]?.estimate;
  return (
    <div class="scroll report" {...KEYBOARD_SCROLLING}>
      <p>
        <strong>This is a forecast</strong> of what Apache SystemDS 3.4.0 would do on Spark. It applies SystemDS's rules
        to our plan, so its own may differ.
      </p>
      <ClusterForm settings={cluster} onChange={(cluster) => change({ cluster })} />
      <SizesForm plan={props.plan} settings={cluster} onChange={(cluster) => change({ cluster })} />
      <Export {...props} />
      <h2>Operators {modeButtons}</h2>
      {plan === undefined && <Pending />}
      {plan === null && (
        <p>The script does not compile at these sizes: they may not fit each other, or the arguments of a read.</p>
      )}
      {plan?.forecast && estimate && (
        <>
          <p>
            An operator stays in the driver if it needs under {bytes(plan.forecast.budgetBytes)}. On one machine like
            this, the whole would take <Estimated estimate={estimate} />.
          </p>
          {mode === "Graph" ? (
            <Marked {...props} plan={plan} />
          ) : (
            <Operators {...plan.forecast} showPlace={showPlace} />
          )}
          <Loops {...plan.forecast} showPlace={showPlace} />
          <Checkpoints {...plan.forecast} showPlace={showPlace} />
        </>
      )}
    </div>
  );
}

type Section = Forecast & { showPlace: ShowPlace };

const wordFor = ({ isTooLarge, location }: Placement): string =>
  isTooLarge ? "too large" : location === "unknown" ? "decided in the run" : location;

const standsOut = ({ isTooLarge, location }: Placement): boolean => isTooLarge || location === "distributed";

function Operators({ placements, showPlace }: Section): JSX.Element {
  const counts = [...Map.groupBy(placements, wordFor)].map(([word, all]) => `${all.length} ${word}`);
  const listed = placements.length > MAX_LISTED ? placements.filter(standsOut).slice(0, MAX_LISTED) : placements;
  if (placements.length === 0) return <p>It has no operators on matrices.</p>;
  return (
    <>
      <p class="remark">
        {counts.join(", ")}
        {listed.length < placements.length && ". The graph has all of them"}
      </p>
      <table class="forecast">
        <thead>
          <tr>
            <th>Operator</th>
            <th>Place</th>
            <th>Runs</th>
            <th>Why</th>
          </tr>
        </thead>
        <tbody>
          {listed.map((own) => (
            <tr key={own} data-lines={linesOf(own.place)}>
              <td>
                <code>{own.label}</code>
              </td>
              <td>
                <PlaceLink place={own.place} showPlace={showPlace} />
              </td>
              <td class={own.isTooLarge ? "failed" : own.location}>{wordFor(own)}</td>
              <td class="remark">{own.why}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </>
  );
}

function Marked(props: ViewProps & { plan: Plan }): JSX.Element | null {
  const { plan, view, changeView } = props;
  const shown = functionNamed(plan, view.function) ?? plan.functions[0];
  if (!shown) return null;
  const blocks = everyBlock(shown.blocks);
  const own = plan.forecast?.placements.filter((own) => plan.functions[own.function] === shown) ?? [];
  const noteOn = (own: Placement): Note => ({ text: wordFor(own), mark: standsOut(own) ? "hot" : undefined });
  const notes = new Map(own.map((own) => [blocks[own.block]?.nodes.find(({ id }) => id === own.node), noteOn(own)]));
  return (
    <div class="plan">
      <FunctionMenu names={plan.functions.map(({ name }) => name)} shown={shown.name} changeView={changeView} />
      <Blocks blocks={shown.blocks} controls={{ ...blockControls(props), noteOn: (node) => notes.get(node) }} />
    </div>
  );
}

function spilling({ intermediateBytes, roomBytes, spills }: ParforForecast): string {
  const verdict = spills === null ? "may spill" : spills ? "would spill to disk" : "fits without spilling";
  return `An iteration computes ${bytes(intermediateBytes)} in room for ${bytes(roomBytes)}, and ${verdict}.`;
}

function Loops({ parfors, showPlace }: Section): JSX.Element | null {
  if (parfors.length === 0) return null;
  return (
    <>
      <h2>parfor</h2>
      <ul class="reasons">
        {parfors.map((own) => (
          <li key={own} data-lines={linesOf(own.place)}>
            <PlaceLink place={own.place} showPlace={showPlace} />
            <span>
              <strong>{own.isRemote ? "Remote" : "Local"}</strong>: {own.why}. {spilling(own)}{" "}
              {own.isRemote && <Prose text={`It ships ${own.ships.join(", ") || "no functions"}.`} />}
            </span>
          </li>
        ))}
      </ul>
    </>
  );
}

function Checkpoints({ checkpoints, showPlace }: Section): JSX.Element | null {
  if (checkpoints.length === 0) return null;
  return (
    <>
      <h2>Checkpoints</h2>
      <ul class="reasons">
        {checkpoints.map((own) => (
          <li key={own} class={own.isRemoved ? "declined" : "applied"} data-lines={linesOf(own.place)}>
            <PlaceLink place={own.place} showPlace={showPlace} />
            <span>
              {own.isRemoved ? "Removed for" : "Keeps"} <code>{own.name}</code> ({bytes(own.bytes)})
              <span class="remark">: {own.why}</span>
            </span>
          </li>
        ))}
      </ul>
    </>
  );
}

function Export({ engine, inputs, cluster, showPlace, notify }: ViewProps): JSX.Element {
  const [last, setLast] = useState<{ inputs: unknown; ok: boolean; diagnostics: Diagnostic[] }>();
  async function save(withData: boolean): Promise<void> {
    const options = { ...inputs.options, cluster: clusterOf(cluster) };
    const { ok, diagnostics, files, data } = await engine.export(inputs.script, options);
    setLast({ inputs, ok, diagnostics });
    const contents = { ...(withData && data), ...files };
    if (ok) download("systemds.zip", await (await import("../sharing/archive.js")).zipped(contents));
  }
  const button = (text: string, withData: boolean): JSX.Element => (
    <button type="button" onClick={() => save(withData).catch((error: Error) => notify(error.message))}>
      {text}
    </button>
  );
  const current = last?.inputs === inputs ? last : undefined;
  return (
    <>
      <p class="controls fields">
        {button("Export for Spark", true)}
        {button("Export without data", false)}
        <output class="remark">
          {current?.ok
            ? `Exported, with ${counted(current.diagnostics.length, "warning")}. Unpack it, then run sh submit.sh`
            : current && "It cannot be exported."}
        </output>
      </p>
      <Problems diagnostics={current?.diagnostics ?? []} showPlace={showPlace} />
    </>
  );
}
