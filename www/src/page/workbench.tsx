// One project's panes. Opening another makes a new workbench, so nothing of the first can show under it.

import type { ComponentChildren, JSX } from "preact";
import { useCallback, useRef, useState } from "preact/hooks";
import type { Engine, Place } from "../engine/hopscotch.js";
import { add } from "./files/changes.js";
import { FilesPane } from "./files/pane.js";
import { linesOf } from "./format.js";
import type { Notify } from "./notice.js";
import { OutputPane } from "./output/pane.js";
import { Exporting } from "./plan/graph.js";
import { contentsOf } from "./projects/contents.js";
import { type Dropped, useDrop } from "./projects/dropped.js";
import { importFiles } from "./projects/importing.js";
import { Project } from "./projects/project.js";
import type { Opened } from "./projects/use-project.js";
import { ShareDialog } from "./sharing/dialog.js";
import { SourcePane } from "./source-pane.js";
import { Split } from "./split.js";
import { IS_EMBEDDED, Toolbar } from "./toolbar.js";
import { useSession } from "./use-session.js";
import { ViewPanes } from "./views/panes.js";
import { textsOf } from "./workspace.js";

/** On a narrow screen they are tabs. */
const PANES = ["Files", "Code", "Output", "View"] as const;
type Pane = (typeof PANES)[number];

/** A file of another kind gets its preview on a click. */
const opensItsPreview = (path: string): boolean => /\.(csv|tsv|txt|tbl|dat|data)(\.gz)?$/i.test(path);

interface Props {
  opened: Opened;
  open: (opened: Opened) => void;
  engine?: Engine;
  starting: Promise<Engine>;
  notice: ComponentChildren;
  notify: Notify;
  onProjects: () => void;
  onHelp: () => void;
}

function SavingFailure({ project }: { project: Project }): JSX.Element {
  return (
    <div class="notice grave" role="alert">
      <span>{project.failure} Free some space, or export the project as a zip, under Share.</span>
      <button type="button" onClick={() => project.retry()}>
        Try again
      </button>
    </div>
  );
}

export function Workbench({ opened, open, engine, starting, notice, notify, onProjects, onHelp }: Props): JSX.Element {
  const { project } = opened;
  const { workspace } = project.contents;
  const { view } = workspace;
  const session = useSession(engine, project, notify);
  const { inputs, compilation, run } = session;
  const [revealed, reveal] = useState<Place>();
  const [previewed, preview] = useState<string>();
  const [litLine, light] = useState("");
  const [focusCount, setFocusCount] = useState(opened.takesFocus ? 1 : 0);
  const [sharing, setSharing] = useState<"no" | "open" | "exporting">("no");
  const isAboutAView = view.tab !== "plan" || view.selected !== undefined;
  const [inFront, bringToFront] = useState<Pane>(opened.isLink && isAboutAView ? "View" : "Code");
  const [filling, fill] = useState<Pane>();
  const viewElement = useRef<HTMLDivElement>(null);

  const texts = textsOf(workspace);
  const isOpenable = view.file !== undefined && (Object.hasOwn(texts, view.file) || view.file === revealed?.file);
  const file = isOpenable ? (view.file as string) : workspace.main;
  const ownOutcome = run?.inputs === compilation.planInputs && !run?.keepVariables ? run?.outcome : undefined;
  const profile = ownOutcome?.profile.seconds ? ownOutcome.profile : workspace.profile;

  const showPlace = useCallback((place: Place): void => {
    reveal({ ...place });
    const { main, view } = project.contents.workspace;
    if (place.file !== (view.file ?? main)) project.changeView({ file: place.file });
  }, []);

  function openFile(path: string): void {
    bringToFront("Code");
    if (!Object.hasOwn(textsOf(project.contents.workspace), path)) {
      preview(path);
      return;
    }
    reveal(undefined);
    project.changeView({ file: path });
    setFocusCount(focusCount + 1);
  }

  function onRun(): void {
    bringToFront((pane) => (pane === "View" ? pane : "Output"));
    session.start([view.tab, view.beside].includes("variables"));
  }

  async function take(dropped: Dropped): Promise<void> {
    const { projects, additions } = await importFiles(dropped, async (content) => (await starting).decode(content));
    const paths = [...Object.keys(additions.texts), ...Object.keys(additions.data)];
    if (paths.length > 0) await add(project, additions, notify);
    if (paths.length === 1 && paths.every(opensItsPreview)) openFile(paths[0] as string);
    for (const { workspace, data } of projects) {
      const imported = new Project(contentsOf(workspace, data), notify);
      await imported.copyIn();
      open({ project: imported });
    }
  }
  const onAdd = (dropped: Dropped | Promise<Dropped>): void =>
    void Promise.resolve(dropped)
      .then(take)
      .catch((error: Error) => notify(error.message));
  const isHovering = useDrop(onAdd);

  async function wholeView(): Promise<HTMLElement> {
    setSharing("exporting");
    bringToFront("View");
    fill((pane) => (pane === "View" ? pane : undefined));
    do await new Promise((resolve) => setTimeout(resolve, 100));
    while (viewElement.current?.querySelector(".pending"));
    return viewElement.current as HTMLElement;
  }

  function onCursor(file: string, line: number, isClick: boolean): void {
    const key = linesOf({ file, line });
    light(key);
    if (isClick) viewElement.current?.querySelector(`[data-lines~="${key}"]`)?.scrollIntoView({ block: "nearest" });
  }

  const fillButton = (pane: Pane): JSX.Element => (
    <button
      type="button"
      class="quiet fill"
      aria-label={`${filling === pane ? "Shrink" : "Expand"} ${pane}`}
      onClick={() => fill(filling === pane ? undefined : pane)}
    >
      {filling === pane ? "Shrink" : "Expand"}
    </button>
  );
  const paneOf = (pane: Pane, content: JSX.Element): JSX.Element => (
    <div class={["pane", pane === inFront && "in-front", pane === filling && "filling"].filter(Boolean).join(" ")}>
      {content}
    </div>
  );
  const outline = compilation.inputs && compilation.outline;
  const files = paneOf(
    "Files",
    <FilesPane
      {...{ project, outline, onAdd, notify }}
      fillButton={fillButton("Files")}
      current={[file, previewed]}
      onOpen={openFile}
    />,
  );
  const code = paneOf(
    "Code",
    <SourcePane
      {...{
        engine,
        project,
        file,
        previewed,
        inputs,
        compilation,
        run,
        revealed,
        focusCount,
        showPlace,
        openFile,
        onRun,
        onCursor,
        notify,
      }}
      closePreview={() => preview(undefined)}
      fillButton={fillButton("Code")}
    />,
  );
  const output = paneOf(
    "Output",
    <OutputPane
      run={run}
      isOutdated={run?.inputs !== inputs}
      expected={compilation.plan?.functions[0]?.estimate}
      showPlace={(place) => {
        bringToFront("Code");
        showPlace(place);
      }}
      fillButton={fillButton("Output")}
    />,
  );
  const views = paneOf(
    "View",
    <Exporting.Provider value={sharing === "exporting"}>
      <ViewPanes
        {...{ engine, project, session, profile, showPlace, onRun, notify }}
        viewRef={viewElement}
        fillButton={fillButton("View")}
      />
    </Exporting.Provider>,
  );

  return (
    <div class={["app", isHovering && "dropping", IS_EMBEDDED && "embedded"].filter(Boolean).join(" ")}>
      <style>{litLine && `[data-lines~="${litLine}"] { --lit: var(--lit-colour); }`}</style>
      <Toolbar
        {...{ engine, project, onProjects, onRun, onHelp }}
        running={run?.state === "running"}
        onStop={session.stop}
        onShare={() => setSharing("open")}
      />
      {project.failure && <SavingFailure project={project} />}
      {notice}
      <nav class="bar tabs panes" aria-label="Panes">
        {PANES.map((pane) => (
          <button type="button" key={pane} aria-pressed={pane === inFront} onClick={() => bringToFront(pane)}>
            {pane}
          </button>
        ))}
      </nav>
      <main>
        <Split
          label="Beside the files"
          initial={14}
          first={files}
          second={
            <Split
              label="Beside the views"
              initial={50}
              first={<Split label="Above the output" isStacked initial={70} first={code} second={output} />}
              second={views}
            />
          }
        />
      </main>
      {sharing !== "no" && (
        <ShareDialog
          contents={project.contents}
          plan={compilation.plan}
          profile={compilation.planInputs === inputs ? profile : undefined}
          wholeView={wholeView}
          onClose={() => setSharing("no")}
        />
      )}
    </div>
  );
}
