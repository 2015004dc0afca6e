// Two panes and a divider between them, which can be dragged, or moved with the arrow keys.

import type { ComponentChildren, JSX } from "preact";
import { useRef, useState } from "preact/hooks";

const LIMITS = { least: 8, most: 92 };
const KEY_STEPS: Record<string, number> = { ArrowLeft: -2, ArrowUp: -2, ArrowRight: 2, ArrowDown: 2 };

interface Props {
  /** It names the divider, and where its position is remembered. */
  label: string;
  isStacked?: boolean;
  /** The first pane's share, in percent. */
  initial: number;
  first: ComponentChildren;
  second: ComponentChildren;
}

function remembered(key: string): number | undefined {
  try {
    return Number(localStorage.getItem(key)) || undefined;
  } catch {
    return undefined;
  }
}

export function Split({ label, isStacked, initial, first, second }: Props): JSX.Element {
  const key = `hopscotch.divider.${label}`;
  const whole = useRef<HTMLDivElement>(null);
  const [percent, setPercent] = useState(() => remembered(key) ?? initial);

  function move(wanted: number): void {
    const allowed = Math.min(LIMITS.most, Math.max(LIMITS.least, wanted));
    setPercent(allowed);
    try {
      localStorage.setItem(key, String(allowed));
    } catch {
      // The divider then starts in its usual place next time.
    }
  }
  function drag(event: PointerEvent): void {
    if (!whole.current || !(event.target as Element).hasPointerCapture(event.pointerId)) return;
    const { top, left, width, height } = whole.current.getBoundingClientRect();
    move(100 * (isStacked ? (event.clientY - top) / height : (event.clientX - left) / width));
  }

  return (
    <div class={isStacked ? "halves stacked" : "halves"} ref={whole}>
      <div class="half" style={{ flexGrow: percent }}>
        {first}
      </div>
      {second && (
        <>
          <hr
            tabIndex={0}
            aria-label={label}
            aria-orientation={isStacked ? "horizontal" : "vertical"}
            aria-valuenow={Math.round(percent)}
            onPointerDown={(event) => event.currentTarget.setPointerCapture(event.pointerId)}
            onPointerMove={drag}
            onKeyDown={({ key }) => key in KEY_STEPS && move(percent + (KEY_STEPS[key] ?? 0))}
            onDblClick={() => move(initial)}
          />
          <div class="half" style={{ flexGrow: 100 - percent }}>
            {second}
          </div>
        </>
      )}
    </div>
  );
}
