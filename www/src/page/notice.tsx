// One line under the toolbar, for what the user should know, and may want to take back.

import type { JSX } from "preact";
import { Prose } from "./format.js";

export type Notify = (message: string, undo?: () => void) => void;

export interface Notice {
  message: string;
  undo?: () => void;
}

export function NoticeBar({ notice, onDismiss }: { notice: Notice; onDismiss: () => void }): JSX.Element {
  const undo = (): void => {
    onDismiss();
    notice.undo?.();
  };
  return (
    <div class="notice" role="alert">
      <span>
        <Prose text={notice.message} />
      </span>
      {notice.undo && (
        <button type="button" onClick={undo}>
          Undo
        </button>
      )}
      <button type="button" onClick={onDismiss}>
        Dismiss
      </button>
    </div>
  );
}
