import { closeBrackets, closeBracketsKeymap } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { bracketMatching } from "@codemirror/language";
import { lintGutter, type Diagnostic as Mark, setDiagnostics } from "@codemirror/lint";
import { highlightSelectionMatches, searchKeymap } from "@codemirror/search";
import { EditorState, type Extension, type Text } from "@codemirror/state";
import {
  drawSelection,
  EditorView,
  highlightActiveLineGutter,
  keymap,
  lineNumbers,
  type ViewUpdate,
} from "@codemirror/view";
import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Definition, Diagnostic, FileOutline, Place, Plan } from "../../engine/hopscotch.js";
import type { ShowPlace } from "../format.js";
import { annotate, annotations } from "./annotations.js";
import { assistance } from "./assistance.js";
import { dml } from "./language.js";
import { rangeOf } from "./positions.js";

export interface EditorControls {
  insertLine: (line: string) => void;
}

interface Knowledge {
  diagnostics: Diagnostic[];
  outline?: FileOutline;
  plan?: Plan;
}

interface Props {
  file: string;
  /** Taken when the file is opened. The editor owns it from then on. */
  text: string;
  readOnly: boolean;
  /** `undefined` while it is being worked out: the old marks then move with the text. */
  knowledge?: Knowledge;
  builtIn: Definition[];
  /** Selected and scrolled to whenever it is a new object. */
  revealed?: Place;
  controls: { current?: EditorControls };
  onChange: (text: string) => void;
  onRun: () => void;
  onCursor: (line: number, isClick: boolean) => void;
  showPlace: ShowPlace;
}

function marksOf(text: Text, file: string, { diagnostics, plan }: Knowledge): Mark[] {
  const problems = diagnostics.flatMap((diagnostic): Mark[] => {
    const { message, hint, trace } = diagnostic;
    const severity = diagnostic.severity === "note" ? "info" : diagnostic.severity;
    const place = [diagnostic, ...trace].find((own) => own.file === file);
    const source = place === diagnostic ? undefined : `${diagnostic.file}:${diagnostic.line}`;
    return place
      ? [{ ...rangeOf(text, place), severity, source, message: hint ? `${message}\nhint: ${hint}` : message }]
      : [];
  });
  const hints = plan?.hints.filter(({ place }) => place.file === file) ?? [];
  return [
    ...problems,
    ...hints.map(({ place, message }): Mark => ({ ...rangeOf(text, place), severity: "info", message })),
  ];
}

function extensions(latest: { current: Props }, known: { current?: Knowledge }): Extension {
  const run = (): boolean => {
    latest.current.onRun();
    return true;
  };
  const report = ({ docChanged, selectionSet, state, transactions }: ViewUpdate): void => {
    if (docChanged) latest.current.onChange(state.doc.toString());
    if (selectionSet)
      latest.current.onCursor(
        state.doc.lineAt(state.selection.main.head).number,
        transactions.some((own) => own.isUserEvent("select.pointer")),
      );
  };
  return [
    [
      lineNumbers(),
      lintGutter(),
      annotations,
      highlightActiveLineGutter(),
      drawSelection(),
      highlightSelectionMatches(),
    ],
    [history(), bracketMatching(), closeBrackets(), dml, assistance(() => ({ ...latest.current, ...known.current }))],
    keymap.of([{ key: "Mod-Enter", run }, ...closeBracketsKeymap, ...defaultKeymap, ...historyKeymap, ...searchKeymap]),
    EditorView.contentAttributes.of({ "aria-label": "DML script", tabindex: "0" }),
    EditorView.lineWrapping,
    EditorState.readOnly.of(latest.current.readOnly),
    EditorView.updateListener.of(report),
  ];
}

export function Editor(props: Props): JSX.Element {
  const { file, knowledge, revealed } = props;
  const parent = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView | undefined>(undefined);
  const [latest, known] = [useRef(props), useRef(knowledge)];
  // So that each file keeps its undo history.
  const states = useRef(new Map<string, EditorState>());
  [latest.current, known.current] = [props, knowledge ?? known.current];

  useLayoutEffect(() => {
    const [{ text, controls }, earlier] = [latest.current, states.current.get(file)];
    const state =
      earlier?.doc.toString() === text
        ? earlier
        : EditorState.create({ doc: text, extensions: extensions(latest, known) });
    const own = new EditorView({ state, parent: parent.current ?? undefined });
    const insertLine = (line: string): void => {
      const { from } = own.state.doc.lineAt(own.state.selection.main.head);
      if (!own.state.readOnly) own.dispatch({ changes: { from, insert: `${line}\n` }, scrollIntoView: true });
    };
    [view.current, controls.current] = [own, { insertLine }];
    return () => {
      states.current.set(file, own.state);
      own.destroy();
    };
  }, [file, latest, known]);

  useLayoutEffect(() => {
    const state = view.current?.state;
    if (!state || !knowledge) return;
    view.current?.dispatch(setDiagnostics(state, marksOf(state.doc, file, knowledge)), {
      effects: annotate(state.doc, file, knowledge.outline, knowledge.plan),
    });
  }, [knowledge, file]);

  useLayoutEffect(() => {
    if (!view.current || !revealed) return;
    const { from, to } = rangeOf(view.current.state.doc, revealed);
    view.current.dispatch({
      selection: { anchor: to, head: from },
      effects: EditorView.scrollIntoView(from, { y: "nearest", yMargin: 60 }),
    });
  }, [revealed]);

  return <div class="editor" ref={parent} />;
}
