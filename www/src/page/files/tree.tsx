// Files in their folders, each with what can be done to it.

import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { bytes } from "../format.js";
import { NameField } from "../name-field.js";

const LISTED_AT_ONCE = 100;
const OPEN_AT_FIRST = { files: 12, depth: 8 };

export interface Leaf {
  path: string;
  /** Left out for a file that can be edited. */
  size?: number;
  remark?: string;
}

export interface FileActions {
  current: (string | undefined)[];
  open: (path: string) => void;
  /** It throws to refuse the name. */
  rename: (path: string, typed: string) => void;
  duplicate: (path: string) => void;
  download: (path: string) => void;
  remove: (path: string) => void;
}

interface Props {
  leaves: Leaf[];
  actions: FileActions;
  /** With its slash at the end. */
  folder?: string;
}

function Entry({ path, label, actions }: { path: string; label: JSX.Element; actions: FileActions }): JSX.Element {
  const [state, setState] = useState<"plain" | "actions" | "renaming">("plain");
  const close = (): void => setState("plain");
  if (state === "renaming")
    return (
      <NameField
        label={`New name of ${path}`}
        initial={path}
        onName={(typed) => actions.rename(path, typed)}
        onClose={close}
      />
    );

  const action = (title: string, act: (path: string) => void): JSX.Element => (
    <button
      type="button"
      class="link"
      onClick={() => {
        close();
        act(path);
      }}
    >
      {title}
    </button>
  );
  return (
    <>
      <div class="line">
        {label}
        <button
          type="button"
          class="more"
          aria-label={`Actions for ${path}`}
          aria-expanded={state === "actions"}
          onClick={() => setState(state === "actions" ? "plain" : "actions")}
        >
          ⋯
        </button>
      </div>
      {state === "actions" && (
        <div class="actions">
          {action("Rename", () => setState("renaming"))}
          {action("Duplicate", actions.duplicate)}
          {action("Download", actions.download)}
          {action("Delete", actions.remove)}
        </div>
      )}
    </>
  );
}

function Folder({ leaves, actions, folder = "" }: Props): JSX.Element {
  const [isChosenOpen, setOpen] = useState<boolean>();
  const isWorthShowing =
    leaves.length <= OPEN_AT_FIRST.files || actions.current.some((path) => path?.startsWith(folder));
  const isOpen = isChosenOpen ?? (isWorthShowing && folder.split("/").length <= OPEN_AT_FIRST.depth);
  const label = (
    <button type="button" class="entry folder" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
      <span>{folder.split("/").at(-2)}/</span>
    </button>
  );
  return (
    <li>
      <Entry path={folder.slice(0, -1)} label={label} actions={actions} />
      {isOpen && <FileTree leaves={leaves} actions={actions} folder={folder} />}
    </li>
  );
}

const inOrder = new Intl.Collator("en", { numeric: true }).compare;

export function FileTree({ leaves, actions, folder = "" }: Props): JSX.Element {
  const [limit, setLimit] = useState(LISTED_AT_ONCE);
  const nextStep = ({ path }: Leaf): string => path.slice(0, path.indexOf("/", folder.length) + 1) || path;
  const groups = [...Map.groupBy(leaves, nextStep)].sort(
    ([a], [b]) => Number(a.endsWith("/")) - Number(b.endsWith("/")) || inOrder(a, b),
  );
  const file = ({ path, size, remark }: Leaf): JSX.Element => {
    const label = (
      <>
        <button
          type="button"
          class="entry"
          title={path}
          aria-label={path}
          aria-pressed={actions.current.includes(path)}
          onClick={() => actions.open(path)}
        >
          <span>{path.slice(folder.length)}</span>
        </button>
        <span class="remark">{remark ?? (size !== undefined && bytes(size))}</span>
      </>
    );
    return (
      <li key={path}>
        <Entry path={path} label={label} actions={actions} />
      </li>
    );
  };
  return (
    <ul class="file-tree">
      {groups
        .slice(0, limit)
        .map(([step, inside]) =>
          inside[0]?.path === step ? (
            file(inside[0])
          ) : (
            <Folder key={step} leaves={inside} actions={actions} folder={step} />
          ),
        )}
      {groups.length > limit && (
        <li>
          <button type="button" class="link" onClick={() => setLimit(limit * 4)}>
            Show more of these {groups.length.toLocaleString("en")}
          </button>
        </li>
      )}
    </ul>
  );
}
