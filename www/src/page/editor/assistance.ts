// Completion, hover and going to a definition, from what the compiler last said.

import { autocompletion, type Completion, type CompletionSource } from "@codemirror/autocomplete";
import type { Extension } from "@codemirror/state";
import { EditorView, hoverTooltip, keymap } from "@codemirror/view";
import type { Assignment, Definition, FileOutline, Plan } from "../../engine/hopscotch.js";
import { estimated, type ShowPlace, times } from "../format.js";
import { everyNode } from "../plan/walk.js";
import { nameAt, rangeOf } from "./positions.js";

export interface Sources {
  file: string;
  outline?: FileOutline;
  plan?: Plan;
  builtIn: Definition[];
  showPlace: ShowPlace;
}

const functionsOf = ({ outline, builtIn }: Sources): Definition[] => [...(outline?.functions ?? []), ...builtIn];

function inScope({ outline }: Sources, line: number): Assignment[] {
  const all = outline?.assignments ?? [];
  const scope = all.find(({ scope }) => scope && scope[0] <= line && line <= scope[1])?.scope;
  return all.filter((own) => own.scope?.[0] === scope?.[0]);
}

function lookUp(
  view: EditorView,
  position: number,
  sources: Sources,
): { definition?: Definition; assignment?: Assignment } {
  const word = nameAt(view.state.doc, position);
  if (!word) return {};
  if (word.isCall) return { definition: functionsOf(sources).find(({ name }) => name === word.name) };
  const candidates = inScope(sources, word.line).filter(({ name }) => name === word.name);
  // In `X = t(X)`, the second is the one from before.
  const isEarlier = ({ place }: Assignment): boolean =>
    place.line < word.line || rangeOf(view.state.doc, place).from === word.from;
  return { assignment: candidates.findLast(isEarlier) ?? candidates[0] };
}

function card(lines: [tag: "code" | "p", text: string | undefined][]): HTMLElement {
  const element = Object.assign(document.createElement("div"), { className: "card" });
  for (const [tag, text] of lines)
    if (text)
      element.append(
        Object.assign(document.createElement(tag), { textContent: tag === "p" ? text.replaceAll("`", "") : text }),
      );
  return element;
}

/** The narrowest operator around a position. */
function operatorAt(view: EditorView, position: number, { plan, file }: Sources): string | undefined {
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

export function assistance(sources: () => Sources): Extension {
  const complete: CompletionSource = (context) => {
    const word = context.matchBefore(/[a-z][\w.:]*/i);
    const before = context.state.doc.lineAt(context.pos);
    if (
      (!word && !context.explicit) ||
      /#|"[^"]*$/.test(before.text.slice(0, context.pos - before.from).replace(/"[^"]*"/g, ""))
    )
      return null;
    const variables = new Map(
      inScope(sources(), before.number).map(({ name, shape }): [string, Completion] => [
        name,
        { label: name, type: "variable", detail: times(shape), boost: 1 },
      ]),
    );
    const functions = functionsOf(sources()).map(({ name, signature, doc }) => ({
      label: name,
      type: "function",
      detail: signature.slice(signature.indexOf("(")),
      info: () =>
        card([
          ["code", signature],
          ["p", doc],
        ]),
    }));
    return { from: word?.from ?? context.pos, options: [...variables.values(), ...functions], validFor: /^[\w.:]*$/ };
  };
  const hover = hoverTooltip((view, position) => {
    const [{ definition, assignment }, operator] = [
      lookUp(view, position, sources()),
      operatorAt(view, position, sources()),
    ];
    const title = definition?.signature ?? (assignment?.shape && `${assignment.name}: ${times(assignment.shape)}`);
    return title || operator
      ? {
          pos: position,
          above: true,
          create: () => ({
            dom: card([
              ["code", title],
              ["p", definition?.doc],
              ["p", operator],
            ]),
          }),
        }
      : null;
  });
  const goToDefinition = (view: EditorView, position = view.state.selection.main.head): boolean => {
    const { definition, assignment } = lookUp(view, position, sources());
    const place = (definition ?? assignment)?.place;
    if (place) sources().showPlace(place);
    return Boolean(place);
  };
  const onClick = EditorView.domEventHandlers({
    mousedown: (event, view) =>
      (event.ctrlKey || event.metaKey) && goToDefinition(view, view.posAtCoords(event, false)),
  });
  return [
    autocompletion({ override: [complete] }),
    hover,
    onClick,
    keymap.of([{ key: "F12", run: (view) => goToDefinition(view) }]),
  ];
}
