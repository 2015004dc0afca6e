// Shapes at the ends of lines, and costly lines and stall sites in the gutter. They move with the text until new ones come.

import { type Extension, RangeSet, StateEffect, StateField, type Text } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView, GutterMarker, gutter } from "@codemirror/view";
import type { FileOutline, Place, Plan } from "../../engine/hopscotch.js";
import { duration, times } from "../format.js";
import { everyBlock } from "../plan/walk.js";

/** A line is costly from this time on, if it also has this share of the costliest operator's. */
const COSTLY = { seconds: 0.001, share: 0.2 };

class Marker extends GutterMarker {
  constructor(
    private kind: "costly" | "stall",
    private title: string,
  ) {
    super();
  }

  override toDOM(): Node {
    return Object.assign(document.createElement("span"), {
      className: `mark ${this.kind}`,
      title: this.title,
      textContent: this.kind === "stall" ? "‖" : "●",
    });
  }
}

interface Annotations {
  shapes: DecorationSet;
  markers: RangeSet<Marker>;
}

const replace = StateEffect.define<Annotations>();

const field = StateField.define<Annotations>({
  create: () => ({ shapes: Decoration.none, markers: RangeSet.empty }),
  update: ({ shapes, markers }, { effects, changes }) =>
    effects.find((effect) => effect.is(replace))?.value ?? {
      shapes: shapes.map(changes),
      markers: markers.map(changes),
    },
  provide: (own) => EditorView.decorations.from(own, ({ shapes }) => shapes),
});

export const annotations: Extension = [field, gutter({ markers: (view) => view.state.field(field).markers })];

export function annotate(text: Text, file: string, outline?: FileOutline, plan?: Plan): StateEffect<Annotations> {
  const start = (line: number): number => text.line(Math.min(line, text.lines)).from;
  const sized = Map.groupBy(
    outline?.assignments.filter(({ shape }) => /\d/.test(shape)) ?? [],
    ({ place }) => place.line,
  );
  // Drawn by the style sheet, so that they are no part of the text.
  const shapes = Array.from(sized, ([line, own]) => {
    const hint = own.map(({ name, shape }) => (own.length > 1 ? `${name}: ${times(shape)}` : times(shape))).join(", ");
    return Decoration.line({ attributes: { "data-shape": hint } }).range(start(line));
  });

  const lineOf = ({ place, trace = [] }: { place: Place; trace?: Place[] }): number | undefined =>
    [place, ...trace].find((own) => own.file === file)?.line;
  const blocks = everyBlock(plan?.functions.flatMap((own) => own.blocks) ?? []);
  // An operator's estimate is for one execution, and a loop's for all.
  const loops = blocks.filter(({ kind }) => /for|while/.test(kind)).map((loop) => ({ ...loop, label: loop.kind }));
  const nodes = [...loops, ...blocks.flatMap((block) => block.nodes)].filter(lineOf);
  const seconds = ({ estimate }: (typeof nodes)[number]): number => estimate?.seconds ?? 0;
  const least = Math.max(COSTLY.seconds, COSTLY.share * nodes.reduce((most, node) => Math.max(most, seconds(node)), 0));
  const costly = Array.from(
    Map.groupBy(
      nodes.filter((node) => seconds(node) >= least),
      lineOf,
    ),
    ([line = 1, own]) =>
      new Marker(
        "costly",
        `Costly: ${own.map((node) => `${node.label} ≈ ${duration(seconds(node))}`).join(", ")}`,
      ).range(start(line)),
  );
  const stalls = Array.from(Map.groupBy(plan?.stalls.filter(lineOf) ?? [], lineOf), ([line = 1, own]) =>
    new Marker(
      "stall",
      `May wait for ${[...new Set(own.map(({ what }) => what.replaceAll("`", "")))].join(", ")}`,
    ).range(start(line)),
  );
  return replace.of({ shapes: Decoration.set(shapes, true), markers: RangeSet.of([...costly, ...stalls], true) });
}
