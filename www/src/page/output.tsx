// What the last run printed and wrote, and how it ended.

import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { bytes, counted, duration, type ShowPlace } from "./format.js";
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

function download(path: string, content: BlobPart): void {
  const href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download: path.split("/").pop() }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export function Output({ run, showPlace }: { run?: Run; showPlace: ShowPlace }): JSX.Element {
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
      <div class="scroll" ref={pane} onScroll={(event) => track(event.currentTarget)}>
        {run ? <pre>{run.output}</pre> : <p class="empty">Nothing runs until you press Run.</p>}
        <Problems diagnostics={diagnostics} showPlace={showPlace} />
      </div>
    </section>
  );
}
