// What the last run printed and wrote, and how it ended.

import type { JSX } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Estimate } from "../engine/hopscotch.js";
import { download } from "./download.js";
import { bytes, counted, duration, KEYBOARD_SCROLLING, type ShowPlace } from "./format.js";
import { Problems } from "./problems.js";
import type { Run } from "./use-engine.js";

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

export function Output({
  run,
  expected,
  showPlace,
}: {
  run?: Run;
  expected?: Estimate;
  showPlace: ShowPlace;
}): JSX.Element {
  const pane = useRef<HTMLDivElement>(null);
  const atEnd = useRef(true);
  useLayoutEffect(() => {
    if (atEnd.current) pane.current?.scrollTo(0, pane.current.scrollHeight);
  }, [run]);
  const track = ({ scrollTop, clientHeight, scrollHeight }: HTMLElement): void => {
    atEnd.current = scrollTop + clientHeight > scrollHeight - 8;
  };
  const { stdout = "", files = {}, diagnostics = [] } = run?.outcome ?? {};

  return (
    <section class="output" aria-label="Output">
      <div class="bar">
        <h2>Output</h2>
        <span role="status" class={`remark ${run?.state ?? ""}`}>
          {run && summary(run)}
        </span>
        {run?.state === "running" && <Progress startedAt={run.startedAt} expected={expected} />}
        {run && stdout.length > run.output.length && (
          <button type="button" class="link" onClick={() => download("output.txt", stdout)}>
            Only the end is shown: download all
          </button>
        )}
        {Object.entries(files).map(([path, content]) => (
          <button type="button" key={path} class="chip" title="Download" onClick={() => download(path, content)}>
            ↓ {path} <span class="remark">{bytes(content.length)}</span>
          </button>
        ))}
      </div>
      <div class="scroll" {...KEYBOARD_SCROLLING} ref={pane} onScroll={(event) => track(event.currentTarget)}>
        {run ? <pre>{run.output}</pre> : <p class="empty">Nothing runs until you press Run.</p>}
        <Problems diagnostics={diagnostics} showPlace={showPlace} />
      </div>
    </section>
  );
}
