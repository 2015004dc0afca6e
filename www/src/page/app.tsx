// The playground: an editor beside the plan and the output.

import type { JSX } from "preact";
import { useEffect, useMemo, useState } from "preact/hooks";
import { createEngine, type Engine, type Place } from "../engine/hopscotch.js";
import { Decisions } from "./decisions.js";
import { Editor } from "./editor/editor.js";
import { InputsBar, useDroppedFiles } from "./inputs.js";
import { Output } from "./output.js";
import { PlanView } from "./plan/plan-view.js";
import { Problems } from "./problems.js";
import { Toolbar } from "./toolbar.js";
import { useCompilation, useRunner } from "./use-engine.js";
import { useWorkspace } from "./use-workspace.js";
import type { View } from "./workspace.js";

const TABS: [View["tab"], string][] = [
  ["plan", "Plan"],
  ["decisions", "Decisions"],
];

export function App(): JSX.Element {
  const [notice, notify] = useState("");
  const [engine, setEngine] = useState<Engine>();
  const [revealed, reveal] = useState<Place>();
  const { workspace, opening, change, open } = useWorkspace(notify);
  const dropped = useDroppedFiles();
  const { script, args, view } = workspace;
  const inputs = { script, args, files: dropped.files };
  const { plan, planIsStale, ...compiled } = useCompilation(engine, inputs, notify);
  const { run, start, stop } = useRunner(engine, notify);
  useEffect(() => void createEngine().then(setEngine, (error: Error) => notify(error.message)), []);

  const ofThisScript = run?.script === script ? run.outcome : undefined;
  // A run's errors are marked too, until the text changes.
  const marked = useMemo(() => {
    const all = [...(compiled.script === script ? compiled.diagnostics : []), ...(ofThisScript?.diagnostics ?? [])];
    return compiled.script === script ? [...new Map(all.map((own) => [JSON.stringify(own), own])).values()] : undefined;
  }, [compiled.script, compiled.diagnostics, script, ofThisScript]);
  const changeView = (changes: Partial<View>): void => change({ view: { ...view, ...changes } });
  const showPlace = (place: Place): void => reveal({ ...place });

  return (
    <div class={dropped.hovering ? "app dropping" : "app"}>
      <Toolbar
        engine={engine}
        workspace={workspace}
        running={run?.state === "running"}
        open={open}
        onRun={() => start(inputs)}
        onStop={stop}
        notify={notify}
      />
      {notice && (
        <div class="notice" role="alert">
          <span>{notice}</span>
          <button type="button" onClick={() => notify("")}>
            Dismiss
          </button>
        </div>
      )}
      <main>
        <section class="source" aria-label="Script">
          <Editor
            key={opening}
            initial={script}
            diagnostics={marked}
            revealed={revealed}
            onChange={(script) => change({ script })}
            onRun={() => start(inputs)}
          />
          <Problems diagnostics={compiled.diagnostics} showPlace={showPlace} />
          <InputsBar args={args} onArgs={(args) => change({ args })} dropped={dropped} />
        </section>
        <section class="explanation" aria-label="What the compiler did">
          <nav class="bar tabs">
            {TABS.map(([tab, title]) => (
              <button type="button" key={tab} aria-pressed={view.tab === tab} onClick={() => changeView({ tab })}>
                {title}
              </button>
            ))}
            {planIsStale && plan && <span class="remark">From the last version that compiled</span>}
          </nav>
          {!plan && (
            <p class="empty">{planIsStale ? "The plan appears once the script compiles." : "Loading the compiler…"}</p>
          )}
          {plan && view.tab === "plan" && (
            <PlanView
              plan={plan}
              view={view}
              profile={ofThisScript?.profile}
              changeView={changeView}
              showPlace={showPlace}
            />
          )}
          {plan && view.tab === "decisions" && <Decisions plan={plan} showPlace={showPlace} />}
        </section>
        <Output run={run} showPlace={showPlace} />
      </main>
    </div>
  );
}
