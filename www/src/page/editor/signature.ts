// While the arguments of a call are typed, its signature shows, with the current parameter marked.

import { type Extension, StateEffect, StateField } from "@codemirror/state";
import { EditorView, keymap, showTooltip, type Tooltip, type ViewUpdate } from "@codemirror/view";
import type { SignatureHelp } from "../../engine/hopscotch.js";
import { type Assistant, card, question } from "./assistant.js";

const PAUSE_MS = 100;

const show = StateEffect.define<Tooltip | null>();

const shown = StateField.define<Tooltip | null>({
  create: () => null,
  update(tooltip, { effects, changes }) {
    const effect = effects.find((effect) => effect.is(show));
    if (effect) return effect.value;
    return tooltip && { ...tooltip, pos: changes.mapPos(tooltip.pos) };
  },
  provide: (field) => showTooltip.from(field),
});

function helpCard({ function: { name, parameters }, parameter }: SignatureHelp): HTMLElement {
  const signature = document.createElement("code");
  signature.append(`${name}(`);
  for (const [at, { declaration }] of parameters.entries()) {
    const marked = Object.assign(document.createElement("strong"), { textContent: declaration });
    signature.append(at > 0 ? ", " : "", at === parameter ? marked : declaration);
  }
  signature.append(")");
  const element = card([["p", parameter === null ? undefined : parameters[parameter]?.doc]]);
  element.classList.add("call-help");
  element.prepend(signature);
  return element;
}

function hide(view: EditorView): boolean {
  if (view.state.field(shown)) view.dispatch({ effects: show.of(null) });
  return false;
}

export function signatureHelp(assistant: () => Assistant): Extension {
  let timer: ReturnType<typeof setTimeout> | undefined;

  async function ask(view: EditorView): Promise<void> {
    const { doc, selection } = view.state;
    const pos = selection.main.head;
    const help = await assistant().engine?.signature(...question(assistant(), view.state, pos));
    if (view.state.doc !== doc || !view.hasFocus) return;
    view.dispatch({ effects: show.of(help ? { pos, above: true, create: () => ({ dom: helpCard(help) }) } : null) });
  }

  function follow({ view, state, transactions, selectionSet }: ViewUpdate): void {
    const isTyping = transactions.some((transaction) => transaction.isUserEvent("input.type"));
    if (!isTyping && !(selectionSet && state.field(shown))) return;
    clearTimeout(timer);
    timer = setTimeout(() => ask(view).catch(() => hide(view)), PAUSE_MS);
  }

  return [
    shown,
    EditorView.updateListener.of(follow),
    EditorView.domEventHandlers({ blur: (_, view) => hide(view), mousedown: (_, view) => hide(view) }),
    keymap.of([{ key: "Escape", run: hide }]),
  ];
}
