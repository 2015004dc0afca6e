// The playground: an editor and the output, beside the views.

import { type JSX, render } from "preact";
import { useCallback, useEffect, useMemo, useRef, useState } from "preact/hooks";
import type { Engine, Place } from "../engine/hopscotch.js";
import { typedMetadata } from "./cluster/settings.js";
import { useDroppedFiles } from "./data/dropped.js";
import { linesOf } from "./format.js";
import { saveForOffline } from "./offline.js";
import { Output } from "./output.js";
import { Exporting } from "./plan/graph.js";
import { ShareDialog } from "./sharing/dialog.js";
import { SourcePane } from "./source-pane.js";
import { IS_EMBEDDED, Toolbar } from "./toolbar.js";
import { useCompilation, useInputs, useRunner } from "./use-engine.js";
import { useWorkspace } from "./use-workspace.js";
import { VIEWS, viewNamed } from "./views/index.js";
import type { View } from "./workspace.js";

export const showApp = (starting: Promise<Engine>): void => render(<App starting={starting} />, document.body);

function App({ starting }: { starting: Promise<Engine> }): JSX.Element {
  const [notice, notify] = useState("");
  const [engine, setEngine] = useState<Engine>();
  const [revealed, reveal] = useState<Place>();
  const [litLine, light] = useState("");
  const [sharing, setSharing] = useState<"no" | "open" | "exporting">("no");
  const viewElement = useRef<HTMLDivElement>(null);
  const opened = useWorkspace(notify);
  const dropped = useDroppedFiles(opened, starting, notify);
  const { workspace, change } = opened;
  const { view, missing, pinned, disabled, cluster } = workspace;
  const data = useMemo(() => {
    const isHere = (name: string): boolean => name in dropped.files || name in workspace.files;
    const sent = Object.entries(missing).map(([name, metadata]): [string, string] => [`${name}.mtd`, metadata]);
    const standIns = [...sent, ...Object.entries(typedMetadata(cluster))].filter(
      ([name]) => !isHere(name) && !isHere(name.replace(/\.mtd$/, "")),
    );
    return { ...Object.fromEntries(standIns), ...dropped.files };
  }, [missing, cluster.sizes, dropped.files, workspace.files]);
  const inputs = useInputs(workspace, data);
  const compilation = useCompilation(engine, inputs, opened.opening, notify);
  const { run, start, stop } = useRunner(engine, notify);
  useEffect(() => void starting.then(setEngine, (error: Error) => notify(error.message)), []);
  useEffect(() => engine && saveForOffline(), [engine]);

  const { plan, planInputs } = compilation;
  const ownOutcome = run?.inputs === planInputs && !run?.keepVariables ? run?.outcome : undefined;
  const profile = ownOutcome?.profile.seconds ? ownOutcome.profile : workspace.profile;
  const shown = viewNamed(view.tab);
  const onRun = (): void => start(inputs, shown.id === "variables");
  const showPlace = useCallback((place: Place): void => reveal({ ...place }), []);

  // Typing renders this again, but must not render the view again.
  const latest = useRef({ workspace, change, onRun });
  latest.current = { workspace, change, onRun };
  const variables = run?.outcome?.variables;
  const content = useMemo(() => {
    if (!engine || !plan || !planInputs) return undefined;
    const changeView = (changes: Partial<View>): void =>
      latest.current.change({ view: { ...latest.current.workspace.view, ...changes } });
    return (
      <shown.Component
        {...{ engine, plan, profile, variables, view, pinned, disabled, cluster, data, changeView, showPlace, notify }}
        inputs={planInputs}
        change={(changes) => latest.current.change(changes)}
        program={() => latest.current.workspace}
        onRun={() => latest.current.onRun()}
      />
    );
  }, [shown, engine, plan, planInputs, profile, variables, view, pinned, disabled, cluster, data, showPlace]);

  async function wholeView(): Promise<HTMLElement> {
    setSharing("exporting");
    do await new Promise((resolve) => setTimeout(resolve, 100));
    while (viewElement.current?.querySelector(".pending"));
    return viewElement.current as HTMLElement;
  }

  function onCursor(file: string, line: number, isClick: boolean): void {
    const key = linesOf({ file, line });
    light(key);
    if (isClick && innerWidth > 760)
      viewElement.current?.querySelector(`[data-lines~="${key}"]`)?.scrollIntoView({ block: "nearest" });
  }

  const isStale = compilation.inputs !== planInputs;
  return (
    <div class={["app", dropped.hovering && "dropping", IS_EMBEDDED && "embedded"].filter(Boolean).join(" ")}>
      <style>{litLine && `[data-lines~="${litLine}"] { --lit: var(--lit-colour); }`}</style>
      <Toolbar
        engine={engine}
        running={run?.state === "running"}
        open={opened.open}
        onRun={onRun}
        onStop={stop}
        onShare={() => setSharing("open")}
        workspace={workspace}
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
        <SourcePane
          key={opened.opening}
          {...{ engine, workspace, change, dropped, inputs, compilation, run, revealed, showPlace, onRun, onCursor }}
        />
        <Output run={run} expected={plan?.functions[0]?.estimate} showPlace={showPlace} />
        <section class="explanation" aria-label="What the compiler did">
          <nav class="bar tabs" aria-label="Views">
            {VIEWS.map(({ id, title }) => (
              <button
                type="button"
                key={id}
                aria-pressed={shown.id === id}
                onClick={() => change({ view: { ...view, tab: id } })}
              >
                {title}
              </button>
            ))}
          </nav>
          {isStale && plan && <p class="bar remark">From the last version that compiled</p>}
          <div class="view" ref={viewElement}>
            <Exporting.Provider value={sharing === "exporting"}>
              {content ?? (
                <p class="empty">{isStale ? "The plan appears once the script compiles." : "Loading the compiler…"}</p>
              )}
            </Exporting.Provider>
            {!content && notice && disabled.length > 0 && (
              <button type="button" onClick={() => change({ disabled: [] })}>
                Turn all passes on
              </button>
            )}
          </div>
        </section>
      </main>
      {sharing !== "no" && (
        <ShareDialog
          {...{ workspace, plan, wholeView }}
          data={dropped.files}
          profile={planInputs === inputs ? profile : undefined}
          onClose={() => setSharing("no")}
        />
      )}
    </div>
  );
}
