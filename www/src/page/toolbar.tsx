import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Engine } from "../engine/hopscotch.js";
import { allDrafts } from "./drafts.js";
import { EXAMPLES, titleOf } from "./examples.js";
import { counted } from "./format.js";
import { toFragment } from "./share.js";
import type { OpenWorkspace } from "./use-workspace.js";
import { type Workspace, workspaceOf } from "./workspace.js";

interface Props {
  engine?: Engine;
  workspace: Workspace;
  running: boolean;
  open: OpenWorkspace["open"];
  onRun: () => void;
  onStop: () => void;
  notify: (message: string) => void;
}

export function Toolbar({ engine, workspace, running, open, onRun, onStop, notify }: Props): JSX.Element {
  async function share(): Promise<void> {
    history.replaceState(null, "", await toFragment(workspace));
    const contents = "It holds the script, its arguments and this view, but no data files.";
    const copied = await navigator.clipboard?.writeText(location.href).then(
      () => true,
      () => false,
    );
    notify(`${copied ? "Link copied." : "The link is in the address bar."} ${contents}`);
  }

  return (
    <header class="bar toolbar">
      <h1>
        <img src="./icon.svg" alt="" />
        Hopscotch
      </h1>
      <OpenMenu open={open} />
      <button type="button" class="primary" disabled={!engine || running} onClick={onRun} title="Ctrl+Enter">
        Run
      </button>
      <button type="button" disabled={!running} onClick={onStop}>
        Stop
      </button>
      <button type="button" onClick={() => share().catch((error: Error) => notify(error.message))}>
        Share
      </button>
      {engine && (
        <span class="remark threads">
          {counted(engine.threads, "thread")}
          {!crossOriginIsolated && ": this host does not allow more"}
        </span>
      )}
    </header>
  );
}

function OpenMenu({ open }: Pick<Props, "open">): JSX.Element {
  const [drafts, setDrafts] = useState(allDrafts);
  const refresh = (): void => setDrafts(allDrafts());
  const choose = (menu: HTMLSelectElement): void => {
    const draft = allDrafts().find(({ id }) => id === menu.value);
    open(draft?.workspace ?? workspaceOf(EXAMPLES[Number(menu.value)] ?? ""), draft);
    menu.value = "";
  };
  return (
    <select
      aria-label="Open"
      onFocus={refresh}
      onPointerDown={refresh}
      onChange={(event) => choose(event.currentTarget)}
    >
      <option value="" hidden>
        Open…
      </option>
      <option value="new">New script</option>
      <optgroup label="Examples">
        {EXAMPLES.map((script, position) => (
          <option key={script} value={position}>
            {titleOf(script)}
          </option>
        ))}
      </optgroup>
      {drafts.length > 0 && (
        <optgroup label="Your scripts">
          {drafts.map(({ id, savedAt, workspace }) => (
            <option key={id} value={id}>
              {titleOf(workspace.script)} ({new Date(savedAt).toLocaleString()})
            </option>
          ))}
        </optgroup>
      )}
    </select>
  );
}
