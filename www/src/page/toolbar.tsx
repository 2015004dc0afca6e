import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Engine } from "../engine/hopscotch.js";
import { allDrafts } from "./drafts.js";
import { EXAMPLES, titleOf } from "./examples.js";
import { counted } from "./format.js";
import { toFragment } from "./sharing/link.js";
import type { OpenWorkspace } from "./use-workspace.js";
import { type Workspace, workspaceOf } from "./workspace.js";

/** `?embed` is for a frame in someone else's page. */
export const IS_EMBEDDED = new URLSearchParams(location.search).has("embed");

interface Props {
  engine?: Engine;
  workspace: Workspace;
  running: boolean;
  open: OpenWorkspace["open"];
  onRun: () => void;
  onStop: () => void;
  onShare: () => void;
}

export function Toolbar({ engine, workspace, running, open, onRun, onStop, onShare }: Props): JSX.Element {
  const openWhole = async (): Promise<unknown> =>
    window.open(location.pathname + (await toFragment(workspace)), "_blank", "noopener");
  return (
    <header class="bar toolbar">
      <h1>
        <img src="./icon.svg" alt="" />
        Hopscotch
      </h1>
      {!IS_EMBEDDED && <OpenMenu open={open} />}
      <button type="button" class="primary" disabled={!engine || running} onClick={onRun} title="Ctrl+Enter">
        Run
      </button>
      <button type="button" disabled={!running} onClick={onStop}>
        Stop
      </button>
      <button type="button" onClick={IS_EMBEDDED ? openWhole : onShare}>
        {IS_EMBEDDED ? "Open in full" : "Share"}
      </button>
      {engine && (
        <span class={crossOriginIsolated ? "remark threads end" : "remark limited end"}>
          {counted(engine.threads, "thread")}
          {!crossOriginIsolated && ": this page is not isolated, so it cannot have more"}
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
    open(draft?.workspace ?? EXAMPLES[Number(menu.value)] ?? workspaceOf(""), draft);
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
        {EXAMPLES.map(({ script }, position) => (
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
