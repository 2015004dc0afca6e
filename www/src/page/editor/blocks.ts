// Folding and indenting, both by braces.

import {
  foldGutter,
  foldKeymap,
  foldService,
  getIndentUnit,
  indentOnInput,
  indentService,
  matchBrackets,
} from "@codemirror/language";
import { EditorState, type Extension } from "@codemirror/state";
import { keymap } from "@codemirror/view";

const FAR = { maxScanDistance: 200_000 };
const OPENS_A_BLOCK = /\{(?=\s*(#.*)?$)/;

const folding = foldService.of((state, from, to) => {
  const opening = state.sliceDoc(from, to).search(OPENS_A_BLOCK);
  const closing = opening < 0 ? undefined : matchBrackets(state, from + opening, 1, FAR)?.end;
  return closing && closing.from > to ? { from: from + opening + 1, to: closing.from } : null;
});

/** It follows the lines above, whatever their style. */
const indenting = indentService.of((context, position) => {
  const { state } = context;
  const { text, from } = context.lineAt(position);
  if (text.trimStart().startsWith("}")) {
    const opening = matchBrackets(state, from + text.indexOf("}") + 1, -1, FAR)?.end;
    return opening ? context.lineIndent(opening.from, -1) : null;
  }
  // Enter asks before the line is broken, so the line above is then the text up to the cursor.
  const end = context.simulatedBreak === position ? position : Math.max(0, from - 1);
  const above = state.sliceDoc(state.doc.lineAt(end).from, end);
  return context.countColumn(above, above.search(/\S|$/)) + (OPENS_A_BLOCK.test(above) ? getIndentUnit(state) : 0);
});

export const blocks: Extension = [
  folding,
  foldGutter(),
  keymap.of(foldKeymap),
  indenting,
  indentOnInput(),
  EditorState.languageData.of(() => [{ indentOnInput: /^\s*\}$/ }]),
];
