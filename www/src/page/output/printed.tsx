// The printed text. Of a long one, only the rows in sight exist.

import type { JSX } from "preact";
import { useLayoutEffect, useReducer, useRef } from "preact/hooks";
import { KEYBOARD_SCROLLING } from "../format.js";
import type { OutputLog } from "./log.js";

/** Up to here it is plain text, which can be searched and selected as a whole. */
const PLAIN = { rows: 3000, length: 200_000 };
/** In pixels, as in the style sheet. */
const ROW = 18;
/** Browsers refuse a much larger element, so beyond this a pixel stands for more. */
const MAX_EXTENT = 8e6;

export const isLong = (log: OutputLog): boolean => log.rowCount > PLAIN.rows || log.length > PLAIN.length;

export function Printed({ log }: { log: OutputLog }): JSX.Element {
  const pane = useRef<HTMLDivElement>(null);
  /** How far it is scrolled, from 0 to 1. At 1 it follows the output. */
  const share = useRef(1);
  const [, redraw] = useReducer<number, void>((count) => count + 1, 0);

  useLayoutEffect(() => {
    let isDue = false;
    const redrawSoon = (): void => {
      if (isDue) return;
      isDue = true;
      requestAnimationFrame(() => {
        isDue = false;
        redraw();
      });
    };
    log.onGrow = redrawSoon;
    const resizing = new ResizeObserver(redrawSoon);
    if (pane.current) resizing.observe(pane.current);
    return () => {
      log.onGrow = undefined;
      resizing.disconnect();
    };
  }, [log]);
  useLayoutEffect(() => {
    if (share.current === 1 && pane.current) pane.current.scrollTop = pane.current.scrollHeight;
  });

  function track({ scrollTop, clientHeight, scrollHeight }: HTMLElement): void {
    const room = scrollHeight - clientHeight;
    share.current = scrollTop > room - 8 ? 1 : scrollTop / room;
    if (isLong(log)) redraw();
  }

  const fitting = Math.max(1, Math.floor((pane.current?.clientHeight ?? 0) / ROW) - 1);
  const first = Math.round(share.current * Math.max(0, log.rowCount - fitting));
  return (
    <div class="scroll printed" {...KEYBOARD_SCROLLING} ref={pane} onScroll={(event) => track(event.currentTarget)}>
      {isLong(log) ? (
        <div style={{ height: `${Math.min(MAX_EXTENT, (log.rowCount + 1) * ROW)}px` }}>
          <pre class="in-sight">{log.rows(first, fitting).join("\n")}</pre>
        </div>
      ) : (
        <pre>{log.pieces.join("")}</pre>
      )}
    </div>
  );
}
