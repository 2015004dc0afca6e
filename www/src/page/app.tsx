// The playground: the open project, and what outlasts it, which is the engine, the notice and two dialogs.

import { type JSX, render } from "preact";
import { useCallback, useEffect, useState } from "preact/hooks";
import type { Engine } from "../engine/hopscotch.js";
import { Modal } from "./modal.js";
import { type Notice, NoticeBar, type Notify } from "./notice.js";
import { saveForOffline } from "./offline.js";
import { onDemand } from "./on-demand.js";
import { ProjectsDialog } from "./projects/dialog.js";
import { useProject } from "./projects/use-project.js";
import { Workbench } from "./workbench.js";

const Help = onDemand(async () => (await import("./help/help.js")).Help);

export const showApp = (starting: Promise<Engine>): void => render(<App starting={starting} />, document.body);

function App({ starting }: { starting: Promise<Engine> }): JSX.Element | null {
  const [notice, setNotice] = useState<Notice>();
  const notify = useCallback<Notify>((message, undo) => setNotice({ message, undo }), []);
  const [engine, setEngine] = useState<Engine>();
  const [dialog, setDialog] = useState<"projects" | "help">();
  const [opened, open] = useProject(notify);
  useEffect(() => void starting.then(setEngine, (error: Error) => notify(error.message)), []);
  useEffect(() => engine && saveForOffline(), [engine]);
  // What can be undone belongs to the project that was open.
  useEffect(() => setNotice((earlier) => (earlier?.undo ? undefined : earlier)), [opened]);
  if (!opened) return null;

  const closeDialog = (): void => setDialog(undefined);
  return (
    <>
      <Workbench
        key={opened.project.writer}
        {...{ opened, open, engine, starting, notify }}
        notice={notice && <NoticeBar notice={notice} onDismiss={() => setNotice(undefined)} />}
        onProjects={() => setDialog("projects")}
        onHelp={() => setDialog("help")}
      />
      {dialog === "projects" && (
        <ProjectsDialog current={opened.project} open={open} notify={notify} onClose={closeDialog} />
      )}
      {dialog === "help" && (
        <Modal title="Help" isWide onClose={closeDialog}>
          <Help engine={engine} />
        </Modal>
      )}
    </>
  );
}
