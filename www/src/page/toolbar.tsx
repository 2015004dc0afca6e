import type { JSX } from "preact";
import type { Engine } from "../engine/hopscotch.js";
import { counted } from "./format.js";
import type { Project } from "./projects/project.js";
import { toFragment } from "./sharing/link.js";
import { isScript, programOf, textsOf, titleOf } from "./workspace.js";

/** `?embed` is for a frame in someone else's page. */
export const IS_EMBEDDED = new URLSearchParams(location.search).has("embed");

interface Props {
  engine?: Engine;
  project: Project;
  running: boolean;
  onProjects: () => void;
  onRun: () => void;
  onStop: () => void;
  onHelp: () => void;
  onShare: () => void;
}

function savingState({ id, failure, copying, isSaving }: Project): string {
  if (copying > 0) return "Copying files…";
  if (failure) return "Not saved";
  if (id === undefined) return "Saved once you change it";
  return isSaving ? "Saving…" : "Saved";
}

function ScriptMenu({ project, running }: Pick<Props, "project" | "running">): JSX.Element {
  const { workspace } = project.contents;
  const texts = textsOf(workspace);
  const choose = (main: string): void => {
    const view = {
      ...workspace.view,
      file: undefined,
      function: "main",
      selected: undefined,
      step: undefined,
      collapsed: [],
    };
    project.change({ ...programOf(texts, main), view });
  };
  return (
    <select
      aria-label="The script that runs"
      value={workspace.main}
      disabled={running}
      onChange={(event) => choose(event.currentTarget.value)}
    >
      {Object.keys(texts)
        .filter((path) => isScript(path) || path === workspace.main)
        .sort()
        .map((path) => (
          <option key={path}>{path}</option>
        ))}
    </select>
  );
}

export function Toolbar({ engine, project, running, onProjects, onRun, onStop, onHelp, onShare }: Props): JSX.Element {
  const { workspace } = project.contents;
  const openWhole = async (): Promise<unknown> =>
    window.open(location.pathname + (await toFragment(workspace)), "_blank", "noopener");
  return (
    <header class="bar toolbar">
      <h1>
        <img src="./icon.svg" alt="" />
        <span>Hopscotch</span>
      </h1>
      {!IS_EMBEDDED && (
        <button
          type="button"
          class="project"
          aria-label={`Projects: ${titleOf(workspace)}`}
          title="Your projects, and the examples"
          onClick={onProjects}
        >
          <span>{titleOf(workspace)}</span> ▾
        </button>
      )}
      <button type="button" class="primary run" disabled={!engine || running} onClick={onRun} title="Ctrl+Enter">
        Run
      </button>
      <ScriptMenu project={project} running={running} />
      <button type="button" class="stop" disabled={!running} onClick={onStop}>
        Stop
      </button>
      <span class="remark saving">{!IS_EMBEDDED && savingState(project)}</span>
      <span class="end" />
      {engine && (
        <span class={crossOriginIsolated ? "remark threads" : "remark limited"}>
          {counted(engine.threads, "thread")}
          {!crossOriginIsolated && ": this page is not isolated, so it cannot have more"}
        </span>
      )}
      <button type="button" onClick={onHelp}>
        Help
      </button>
      <button type="button" onClick={IS_EMBEDDED ? openWhole : onShare}>
        {IS_EMBEDDED ? "Open in full" : "Share"}
      </button>
    </header>
  );
}
