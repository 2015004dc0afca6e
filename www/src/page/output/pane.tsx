// What the last run printed and wrote, and how it ended.

import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { Estimate } from "../../engine/hopscotch.js";
import { download } from "../download.js";
import { bytes, counted, duration, type ShowPlace } from "../format.js";
import { Problems } from "../problems.js";
import type { Run } from "../use-engine.js";
import { isLong, Printed } from "./printed.js";

/** The rest are under Written. */
const MAX_FILES_SHOWN = 4;

function summary({ state, outcome }: Run): string {
  if (state !== "finished" || !outcome)
    return { running: "Running…", failed: "Failed", stopped: "Stopped", finished: "Finished" }[state];
  const { seconds, parfors, recompilationCount } = outcome.profile;
  const workers = Math.max(0, ...parfors.map((parfor) => parfor.workers));
  const remarks = [
    workers && `parfor on ${counted(workers, "worker")}`,
    recompilationCount && counted(recompilationCount, "recompilation"),
  ];
  return [`Finished in ${duration(seconds)}`, ...remarks.filter(Boolean)].join(", ");
}

/** The time so far, against the estimate where that can be trusted. */
function Progress({ startedAt, expected }: { startedAt: number; expected?: Estimate }): JSX.Element | null {
  const [seconds, setSeconds] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => setSeconds((performance.now() - startedAt) / 1000), 250);
    return () => clearInterval(timer);
  }, [startedAt]);
  if (seconds === 0) return null;
  const total = expected && !expected.assumed && expected.seconds > seconds ? expected.seconds : undefined;
  return (
    <>
      {total ? (
        <progress key="known" aria-label="Progress" value={seconds / total} />
      ) : (
        <progress key="unknown" aria-label="Progress" />
      )}
      <span class="remark">
        {seconds.toFixed(0)} s{total && ` of about ${duration(total)}`}
      </span>
    </>
  );
}

interface Props {
  run?: Run;
  /** Whether the script, its arguments or its data have changed since. */
  isOutdated: boolean;
  expected?: Estimate;
  showPlace: ShowPlace;
  fillButton: JSX.Element;
}

export function OutputPane({ run, isOutdated, expected, showPlace, fillButton }: Props): JSX.Element {
  const { files = {}, diagnostics = [] } = run?.outcome ?? {};
  const written = Object.entries(files).filter(([path]) => !path.endsWith(".mtd"));
  return (
    <section class="output" aria-label="Output">
      <div class="bar">
        <h2>Output</h2>
        {run && (
          <span class="remark">
            of {run.inputs.options.name}
            {isOutdated && ", before the last change"}
          </span>
        )}
        <span role="status" class={`remark ${run?.state ?? ""}`}>
          {run && summary(run)}
        </span>
        {run?.state === "running" && <Progress startedAt={run.startedAt} expected={expected} />}
        {run && isLong(run.output) && (
          <button type="button" class="link" onClick={() => download("output.txt", new Blob(run.output.pieces))}>
            Download {counted(run.output.rowCount, "line")}
          </button>
        )}
        {written.slice(0, MAX_FILES_SHOWN).map(([path, content]) => (
          <button type="button" key={path} class="chip" title="Download" onClick={() => download(path, content)}>
            ↓ {path} <span class="remark">{bytes(content.length)}</span>
          </button>
        ))}
        {written.length > MAX_FILES_SHOWN && (
          <span class="remark">and {written.length - MAX_FILES_SHOWN} more, under Written</span>
        )}
        {fillButton}
      </div>
      {run ? <Printed key={run.output} log={run.output} /> : <p class="empty">Nothing runs until you press Run.</p>}
      <Problems diagnostics={diagnostics} showPlace={showPlace} />
    </section>
  );
}
