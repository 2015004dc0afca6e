import { closeBrackets, closeBracketsKeymap } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap, indentWithTab } from "@codemirror/commands";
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
import type { Diagnostic, FileOutline, Options, Place, Plan, Position } from "../../engine/hopscotch.js";
import { commonEnds } from "../projects/contents.js";
import { annotate, annotations } from "./annotations.js";
import { type Assistant, question } from "./assistant.js";
import { blocks } from "./blocks.js";
import { completion } from "./completion.js";
import { hover } from "./hover.js";
import { dml } from "./language.js";
import { rangeOf } from "./positions.js";
import { signatureHelp } from "./signature.js";

const FROM_OUTSIDE = "outside";

export interface EditorControls {
  insertLine: (line: string) => void;
  focus: () => void;
  /** What the engine needs to answer about the cursor's position. */
  question: () => [string, Position, Options];
}

interface Knowledge {
  diagnostics: Diagnostic[];
  outline?: FileOutline;
  plan?: Plan;
}

interface Props extends Omit<Assistant, "plan"> {
  /** Where it differs from what the editor last gave, as after a rename or in another tab, the editor follows. */
  text: string;
  readOnly: boolean;
  /** `undefined` while it is being worked out: the old marks then move with the text. */
  knowledge?: Knowledge;
  /** Selected and scrolled to whenever it is a new object. */
  revealed?: Place;
  controls: { current?: EditorControls };
  onChange: (text: string) => void;
  onRun: () => void;
  onCursor: (line: number, isClick: boolean) => void;
  onReferences: () => void;
  onRename: () => void;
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

interface Shared {
  props: Props;
  knowledge?: Knowledge;
  /** The text that the editor has. */
  text: string;
}

function extensions(shared: Shared): Extension {
  const command = (name: "onRun" | "onReferences" | "onRename") => (): boolean => {
    shared.props[name]();
    return true;
  };
  const assistant = (): Assistant => ({ ...shared.props, plan: shared.knowledge?.plan });
  const report = ({ docChanged, selectionSet, state, transactions }: ViewUpdate): void => {
    if (docChanged && !transactions.some((transaction) => transaction.isUserEvent(FROM_OUTSIDE))) {
      shared.text = state.doc.toString();
      shared.props.onChange(shared.text);
    }
    if (selectionSet)
      shared.props.onCursor(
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
    [history(), bracketMatching(), closeBrackets(), dml, blocks],
    [completion(assistant), hover(assistant), signatureHelp(assistant)],
    keymap.of([
      { key: "Mod-Enter", run: command("onRun") },
      { key: "Shift-F12", run: command("onReferences") },
      { key: "F2", run: command("onRename") },
      indentWithTab,
      ...closeBracketsKeymap,
      ...defaultKeymap,
      ...historyKeymap,
      ...searchKeymap,
    ]),
    EditorView.contentAttributes.of({ "aria-label": "DML script", tabindex: "0" }),
    EditorView.lineWrapping,
    EditorState.readOnly.of(shared.props.readOnly),
    EditorView.updateListener.of(report),
  ];
}

/** It changes only the part that differs, so the cursor stays where it is. */
function follow(view: EditorView, text: string): void {
  const [earlier, later] = [view.state.doc.toString(), view.state.toText(text).toString()];
  const { start, end } = commonEnds(earlier, later);
  const changes = { from: start, to: earlier.length - end, insert: later.slice(start, later.length - end) };
  if (earlier !== later) view.dispatch({ changes, userEvent: FROM_OUTSIDE });
}

export function Editor(props: Props): JSX.Element {
  const { file, text, knowledge, revealed, controls } = props;
  const parent = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView | undefined>(undefined);
  const shared = useRef<Shared>({ props, text }).current;
  shared.props = props;
  shared.knowledge = knowledge ?? shared.knowledge;
  // So that each file keeps its undo history.
  const states = useRef(new Map<string, EditorState>());

  useLayoutEffect(() => {
    const state = states.current.get(file) ?? EditorState.create({ doc: text, extensions: extensions(shared) });
    const made = new EditorView({ state, parent: parent.current ?? undefined });
    follow(made, text);
    shared.text = text;
    const insertLine = (line: string): void => {
      const { from } = made.state.doc.lineAt(made.state.selection.main.head);
      const selection = { anchor: from + line.length + 1 };
      made.dispatch({ changes: { from, insert: `${line}\n` }, selection, scrollIntoView: true });
    };
    view.current = made;
    controls.current = {
      insertLine,
      focus: () => made.focus(),
      question: () => question(shared.props, made.state, made.state.selection.main.head),
    };
    return () => {
      states.current.set(file, made.state);
      made.destroy();
    };
  }, [file]);

  useLayoutEffect(() => {
    if (view.current && text !== shared.text) follow(view.current, text);
    shared.text = text;
  }, [text]);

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
