// Completion. No entry is chosen until the user chooses one, so Enter starts a new line. Tab takes the first.

import {
  acceptCompletion,
  autocompletion,
  type Completion,
  type CompletionSource,
  currentCompletions,
  moveCompletionSelection,
  selectedCompletion,
} from "@codemirror/autocomplete";
import { type Extension, Prec } from "@codemirror/state";
import { type EditorView, keymap } from "@codemirror/view";
import type { Completions } from "../../engine/hopscotch.js";
import { times } from "../format.js";
import { type Assistant, card, question } from "./assistant.js";

const BOOSTS = { variable: 3, parameter: 2, keyword: 1, function: 0 };

function optionOf({ text, kind, detail, doc }: Completions["items"][number]): Completion {
  const isFunction = kind === "function";
  const info = (): HTMLElement =>
    card([
      ["code", detail],
      ["p", doc],
    ]);
  return {
    label: text,
    type: kind === "parameter" ? "property" : kind,
    detail: isFunction ? detail.slice(detail.indexOf("(")) : times(detail.slice(detail.indexOf(":") + 1)),
    boost: BOOSTS[kind],
    info: isFunction || doc ? info : undefined,
  };
}

function acceptChosenOrFirst(view: EditorView): boolean {
  if (currentCompletions(view.state).length === 0) return false;
  if (!selectedCompletion(view.state)) moveCompletionSelection(true)(view);
  return acceptCompletion(view);
}

export function completion(assistant: () => Assistant): Extension {
  const source: CompletionSource = async (context) => {
    if (!context.explicit && !context.matchBefore(/[\w.:]/)) return null;
    const found = await assistant().engine?.complete(...question(assistant(), context.state, context.pos));
    if (!found || (found.typed === "" && !context.explicit)) return null;
    return {
      from: context.pos - found.typed.length,
      options: found.items.map(optionOf),
      validFor: /^\w[\w.]*(::\w*)?$/,
    };
  };
  return [
    autocompletion({ override: [source], selectOnOpen: false, interactionDelay: 0 }),
    Prec.high(keymap.of([{ key: "Tab", run: acceptChosenOrFirst }])),
  ];
}
