// What a name is, and where it is defined.

import type { Extension } from "@codemirror/state";
import { EditorView, hoverTooltip, keymap } from "@codemirror/view";
import { estimated, times } from "../format.js";
import { everyNode } from "../plan/walk.js";
import { type Assistant, card, question } from "./assistant.js";
import { rangeOf } from "./positions.js";

/** The narrowest operator around a position. */
function operatorAt(view: EditorView, position: number, { plan, file }: Assistant): string | undefined {
  const { doc } = view.state;
  const line = doc.lineAt(position).number;
  const near = plan?.functions
    .flatMap(({ blocks }) => everyNode(blocks))
    .filter(({ place, estimate }) => estimate && place.file === file && place.line <= line && line <= place.endLine);
  const around = near
    ?.map((node) => ({ node, ...rangeOf(doc, node.place) }))
    .filter(({ from, to }) => from <= position && position <= to);
  const node = around?.reverse().sort((a, b) => a.to - a.from - (b.to - b.from))[0]?.node;
  return node?.estimate && `${node.label}${node.shape && ` gives ${times(node.shape)}`}, ${estimated(node.estimate)}`;
}

export function hover(assistant: () => Assistant): Extension {
  const describe = (view: EditorView, offset: number) =>
    assistant().engine?.describe(...question(assistant(), view.state, offset));

  const tooltip = hoverTooltip(async (view, offset) => {
    const operator = operatorAt(view, offset, assistant());
    const description = await describe(view, offset);
    if (!description && !operator) return null;
    const dom = card([
      ["code", description ? times(description.title) : undefined],
      ["p", description?.doc],
      ["p", operator],
    ]);
    return { pos: offset, above: true, create: () => ({ dom }) };
  });

  function goToDefinition(view: EditorView, offset = view.state.selection.main.head): boolean {
    describe(view, offset)?.then(
      (description) => description?.definition && assistant().showPlace(description.definition),
    );
    return true;
  }
  const onClick = EditorView.domEventHandlers({
    mousedown: (event, view) =>
      (event.ctrlKey || event.metaKey) && goToDefinition(view, view.posAtCoords(event, false)),
  });
  return [tooltip, onClick, keymap.of([{ key: "F12", run: (view) => goToDefinition(view) }])];
}
