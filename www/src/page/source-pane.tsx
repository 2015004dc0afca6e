// The editor, with the file's outline, its problems, and the preview of a table.

import type { JSX } from "preact";
import { useEffect, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import type { Engine, FileOutline, Options, Place, Position } from "../engine/hopscotch.js";
import { Editor, type EditorControls } from "./editor/editor.js";
import { References, rename } from "./editor/names.js";
import type { ShowPlace } from "./format.js";
import { NameField } from "./name-field.js";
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

function OutlineMenu({ outline, showPlace }: { outline?: FileOutline; showPlace: ShowPlace }): JSX.Element | null {
  const functions = outline?.functions.filter(({ place }) => place?.file === outline.file) ?? [];
  if (functions.length === 0) return null;
  const choose = (menu: HTMLSelectElement): void => {
    const place = functions[Number(menu.value)]?.place;
    menu.value = "";
    if (place) showPlace(place);
  };
  return (
    <select aria-label="Outline" value="" onChange={(event) => choose(event.currentTarget)}>
      <option value="" hidden>
        Outline
      </option>
      {functions.map(({ name, place }, at) => (
        <option key={name} value={at}>
          {name}, line {place?.line}
        </option>
      ))}
    </select>
  );
}

/** The text of a library file, and the outline of any file that the running script does not reach. */
function useOtherFile(
  engine: Engine | undefined,
  file: string,
  text: string | undefined,
  isCompiled: boolean,
  { options }: Inputs,
) {
  const [library, setLibrary] = useState<{ file: string; text: string | null }>();
  const [outline, setOutline] = useState<FileOutline>();
  const isInLibrary = text === undefined;
  useEffect(() => {
    if (isInLibrary) engine?.libraryText(file).then((text) => setLibrary({ file, text }));
  }, [engine, file, isInLibrary]);
  const shownText = text ?? (library?.file === file ? library.text : undefined) ?? undefined;
  useEffect(() => {
    if (isCompiled || shownText === undefined || !isScript(file)) return;
    const timer = setTimeout(
      () => engine?.outline(shownText, { ...options, name: file }).then(([found]) => setOutline(found)),
      500,
    );
    return () => clearTimeout(timer);
  }, [engine, file, shownText, isCompiled]);
  return { text: shownText, outline: outline?.file === file ? outline : undefined };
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
  const [references, setReferences] = useState<Place[]>();
  const [renaming, setRenaming] = useState<{ name: string; question: [string, Position, Options] }>();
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

  async function findReferences(): Promise<void> {
    if (controls.current) setReferences(await engine?.references(...controls.current.question()));
  }
  async function startRenaming(): Promise<void> {
    const question = controls.current?.question();
    if (!question || !isOwn) return;
    const place = (await engine?.references(...question))?.[0];
    if (!place) return notify("Put the cursor on the name that you want to change.");
    const line = Array.from(scripts[place.file]?.split(/\r\n?|\n/)[place.line - 1] ?? "");
    setRenaming({ name: line.slice(place.column - 1, place.endColumn - 1).join(""), question });
  }
  async function finishRenaming(name: string): Promise<void> {
    if (!renaming || !engine) return;
    const [source, position, options] = renaming.question;
    const asked = options.files as Record<string, string>;
    rename(project, asked, await engine.rename(source, position, name, options), name, notify);
  }
  function stopRenaming(): void {
    setRenaming(undefined);
    focus();
  }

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
        <button type="button" class="quiet" title="Of the name at the cursor (Shift+F12)" onClick={findReferences}>
          Find uses
        </button>
        <button
          type="button"
          class="quiet"
          title="The name at the cursor (F2)"
          disabled={!isOwn}
          onClick={startRenaming}
        >
          Rename
        </button>
        {props.fillButton}
      </div>
      {renaming && (
        <NameField
          label={`New name of ${renaming.name}`}
          initial={renaming.name}
          onName={finishRenaming}
          onClose={stopRenaming}
        />
      )}
      <Editor
        {...{ engine, file, scripts, knowledge, controls, showPlace }}
        text={other.text ?? ""}
        readOnly={!isOwn}
        revealed={other.text !== undefined && props.revealed?.file === file ? props.revealed : undefined}
        onChange={(text) => project.edit(file, text)}
        onRun={props.onRun}
        onReferences={findReferences}
        onRename={startRenaming}
        onCursor={(line, isClick) => props.onCursor(file, line, isClick)}
      />
      {references && (
        <References places={references} texts={texts} showPlace={showPlace} onClose={() => setReferences(undefined)} />
      )}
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
