// The editor, with the file's outline, its problems, and the preview of a table.

import type { JSX } from "preact";
import { useEffect, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import type { Engine, Place } from "../engine/hopscotch.js";
import { Editor, type EditorControls } from "./editor/editor.js";
import { useNameTools } from "./editor/names.js";
import { OutlineMenu, useOtherFile } from "./editor/outline.js";
import type { ShowPlace } from "./format.js";
import type { Notify } from "./notice.js";
import { onDemand } from "./on-demand.js";
import { Problems } from "./problems.js";
import type { Project } from "./projects/project.js";
import type { Compilation, Inputs, Run } from "./use-engine.js";
import { isScript, textsOf } from "./workspace.js";

const Preview = onDemand(async () => (await import("./data/preview.js")).Preview);

interface Props {
  engine?: Engine;
  project: Project;
  /** One of the project's, or of the library's. */
  file: string;
  previewed?: string;
  inputs: Inputs;
  compilation: Compilation;
  run?: Run;
  revealed?: Place;
  /** The editor takes the focus whenever this is another number, other than 0. */
  focusCount: number;
  fillButton: JSX.Element;
  showPlace: ShowPlace;
  openFile: (path: string) => void;
  closePreview: () => void;
  onRun: () => void;
  onCursor: (file: string, line: number, isClick: boolean) => void;
  notify: Notify;
}

export function SourcePane(props: Props): JSX.Element {
  const { engine, project, file, previewed, inputs, compilation, run, showPlace, notify } = props;
  const { workspace, data } = project.contents;
  const texts = useMemo(() => textsOf(workspace), [workspace.script, workspace.files, workspace.main]);
  const scripts = useMemo(() => Object.fromEntries(Object.entries(texts).filter(([path]) => isScript(path))), [texts]);
  const isOwn = Object.hasOwn(texts, file);
  const compiledOutline = compilation.outline.find((outline) => outline.file === file);
  const isCompiled = compiledOutline !== undefined || file === workspace.main;
  const other = useOtherFile(engine, file, isOwn ? texts[file] : undefined, isCompiled, inputs);
  const controls = useRef<EditorControls | undefined>(undefined);
  const names = useNameTools({ engine, project, controls, showPlace, notify });
  const [lineToInsert, setLineToInsert] = useState<string>();

  const isCurrent = compilation.inputs === inputs;
  const outcome = run?.inputs === inputs ? run.outcome : undefined;
  // A run's errors are marked too, until the text changes.
  const knowledge = useMemo(() => {
    const all = [...compilation.diagnostics, ...(outcome?.diagnostics ?? [])];
    const diagnostics = [...new Map(all.map((diagnostic) => [JSON.stringify(diagnostic), diagnostic])).values()];
    const plan = compilation.planInputs === compilation.inputs ? compilation.plan : undefined;
    return isCurrent ? { diagnostics, plan, outline: compiledOutline } : undefined;
  }, [compilation, isCurrent, outcome, file]);

  const focus = (): void => controls.current?.focus();
  // A dialog that closes gives the focus back to its button, so this comes after that.
  useEffect(() => {
    if (props.focusCount > 0) focus();
  }, [props.focusCount]);

  // The line waits until its script is in the editor.
  const target = isOwn && isScript(file) ? file : workspace.main;
  useLayoutEffect(() => {
    if (lineToInsert === undefined) return;
    if (file !== target) return props.openFile(target);
    controls.current?.insertLine(lineToInsert);
    setLineToInsert(undefined);
    focus();
  }, [lineToInsert, file]);

  const previewedFile = previewed === undefined ? undefined : data[previewed];
  return (
    <section class="source" aria-label="Script">
      <div class="bar">
        <h2 title={file}>{isOwn ? file : `${file.split("/").pop()} (library)`}</h2>
        <span class="end" />
        <OutlineMenu
          outline={compiledOutline ?? other.outline}
          showPlace={(place) => {
            showPlace(place);
            focus();
          }}
        />
        <button
          type="button"
          class="quiet"
          title="Of the name at the cursor (Shift+F12)"
          onClick={names.findReferences}
        >
          Find uses
        </button>
        <button
          type="button"
          class="quiet"
          title="The name at the cursor (F2)"
          disabled={!isOwn}
          onClick={names.startRenaming}
        >
          Rename
        </button>
        {props.fillButton}
      </div>
      {names.renameField}
      <Editor
        {...{ engine, file, scripts, knowledge, controls, showPlace }}
        text={other.text ?? ""}
        readOnly={!isOwn}
        revealed={other.text !== undefined && props.revealed?.file === file ? props.revealed : undefined}
        onChange={(text) => project.edit(file, text)}
        onRun={props.onRun}
        onReferences={names.findReferences}
        onRename={names.startRenaming}
        onCursor={(line, isClick) => props.onCursor(file, line, isClick)}
      />
      {names.referenceList}
      <Problems diagnostics={compilation.diagnostics} showPlace={showPlace} />
      {engine && previewed !== undefined && previewedFile && (
        <Preview
          key={previewedFile.id}
          {...{ engine, target }}
          path={previewed}
          blob={previewedFile.blob}
          insert={setLineToInsert}
          onClose={props.closePreview}
        />
      )}
    </section>
  );
}
