// Puts the editor's questions to the engine, about the text as it is at that moment.

import type { EditorState } from "@codemirror/state";
import type { Engine, Options, Plan, Position } from "../../engine/hopscotch.js";
import type { ShowPlace } from "../format.js";
import { positionOf } from "./positions.js";

export interface Assistant {
  engine?: Engine;
  file: string;
  /** The project's scripts, by their paths. */
  scripts: Record<string, string>;
  plan?: Plan;
  showPlace: ShowPlace;
}

/** The arguments that each of the engine's questions starts with. */
export function question(
  { file, scripts }: Assistant,
  state: EditorState,
  offset: number,
): [string, Position, Options] {
  return [state.doc.toString(), positionOf(state.doc, offset), { name: file, files: scripts }];
}

export function card(lines: [tag: "code" | "p", text: string | undefined][]): HTMLElement {
  const element = Object.assign(document.createElement("div"), { className: "card" });
  for (const [tag, text] of lines) {
    const textContent = tag === "p" ? text?.replaceAll("`", "") : text;
    if (textContent) element.append(Object.assign(document.createElement(tag), { textContent }));
  }
  return element;
}
