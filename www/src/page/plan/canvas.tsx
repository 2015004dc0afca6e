// A pane that can be dragged, and zoomed with its buttons or Ctrl and the wheel.

import type { ComponentChildren, JSX, TargetedPointerEvent } from "preact";
import { useState } from "preact/hooks";
import { KEYBOARD_SCROLLING } from "../format.js";

export function Canvas({ children }: { children: ComponentChildren }): JSX.Element {
  const [zoom, setZoom] = useState(1);
  const zoomBy = (factor: number): void => setZoom((zoom) => Math.min(2.5, Math.max(0.3, zoom * factor)));
  const pan = (event: TargetedPointerEvent<HTMLDivElement>): void => {
    if (event.pointerType !== "mouse" || event.buttons !== 1 || !(event.target as Element).closest(".graph")) return;
    (event.target as Element).closest(".graph")?.scrollBy(-event.movementX, 0);
    event.currentTarget.scrollBy(0, -event.movementY);
  };
  const onWheel = (event: WheelEvent): void => {
    if (!event.ctrlKey) return;
    event.preventDefault();
    zoomBy(Math.exp(-event.deltaY / 500));
  };
  return (
    <div class="canvas">
      <div class="scroll plan" {...KEYBOARD_SCROLLING} onPointerMove={pan} onWheel={onWheel}>
        <div style={{ zoom }} class={zoom > 1 ? "zoomed" : undefined}>
          {children}
        </div>
      </div>
      <div class="controls zoom">
        <button type="button" aria-label="Zoom out" onClick={() => zoomBy(0.8)}>
          −
        </button>
        <button type="button" aria-label="Zoom in" onClick={() => zoomBy(1.25)}>
          +
        </button>
      </div>
    </div>
  );
}
