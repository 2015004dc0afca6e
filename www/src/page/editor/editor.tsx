import { closeBrackets, closeBracketsKeymap } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { bracketMatching } from "@codemirror/language";
import { lintGutter, type Diagnostic as Mark, setDiagnostics } from "@codemirror/lint";
import { highlightSelectionMatches, searchKeymap } from "@codemirror/search";
import type { Text } from "@codemirror/state";
import { drawSelection, EditorView, highlightActiveLineGutter, keymap, lineNumbers } from "@codemirror/view";
import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Diagnostic, Place } from "../../engine/hopscotch.js";
import { inScript } from "../format.js";
import { dml } from "./language.js";

interface Props {
  /** The editor owns the text from then on. Give it a new `key` for another script. */
  initial: string;
  /** `undefined` while they are being worked out: the old marks then move with the text. */
  diagnostics?: Diagnostic[];
  /** Selected and scrolled to whenever it is a new object. */
  revealed?: Place;
  onChange: (script: string) => void;
  onRun: () => void;
}

function rangeOf(text: Text, place: Place): { from: number; to: number } {
  // The compiler counts code points, and the editor UTF-16 units.
  const offset = (number: number, column: number): number => {
    const line = text.line(Math.min(number, text.lines));
    return (
      line.from +
      Array.from(line.text)
        .slice(0, column - 1)
        .join("").length
    );
  };
  const from = offset(place.line, place.column);
  return { from, to: Math.max(from, offset(place.endLine, place.endColumn)) };
}

function marksOf(text: Text, diagnostic: Diagnostic): Mark[] {
  const { severity, message, hint, trace } = diagnostic;
  const place = inScript(diagnostic, trace);
  const source = place === diagnostic ? undefined : `${diagnostic.file}:${diagnostic.line}`;
  return place
    ? [{ ...rangeOf(text, place), severity, source, message: hint ? `${message}\nhint: ${hint}` : message }]
    : [];
}

export function Editor(props: Props): JSX.Element {
  const { diagnostics, revealed } = props;
  const parent = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView | undefined>(undefined);
  const latest = useRef(props);
  const shown = useRef(revealed);
  latest.current = props;

  useLayoutEffect(() => {
    const run = (): boolean => {
      latest.current.onRun();
      return true;
    };
    const extensions = [
      [lineNumbers(), lintGutter(), highlightActiveLineGutter(), drawSelection(), highlightSelectionMatches()],
      [history(), bracketMatching(), closeBrackets(), dml],
      keymap.of([
        { key: "Mod-Enter", run },
        ...closeBracketsKeymap,
        ...defaultKeymap,
        ...historyKeymap,
        ...searchKeymap,
      ]),
      EditorView.contentAttributes.of({ "aria-label": "DML script" }),
      EditorView.updateListener.of(
        (update) => update.docChanged && latest.current.onChange(update.state.doc.toString()),
      ),
    ];
    view.current = new EditorView({ doc: latest.current.initial, extensions, parent: parent.current ?? undefined });
    return () => view.current?.destroy();
  }, []);

  useLayoutEffect(() => {
    const state = view.current?.state;
    if (state && diagnostics)
      view.current?.dispatch(
        setDiagnostics(
          state,
          diagnostics.flatMap((own) => marksOf(state.doc, own)),
        ),
      );
  }, [diagnostics]);

  useLayoutEffect(() => {
    if (!view.current || !revealed || revealed === shown.current) return;
    const { from, to } = rangeOf(view.current.state.doc, revealed);
    view.current.dispatch({ selection: { anchor: from, head: to }, effects: EditorView.scrollIntoView(from) });
  }, [revealed]);

  return <div class="editor" ref={parent} />;
}
