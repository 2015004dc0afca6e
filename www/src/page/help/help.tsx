import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Engine } from "../../engine/hopscotch.js";
import { Primer } from "./primer.js";
import { Reference } from "./reference.js";

export function Help({ engine }: { engine?: Engine }): JSX.Element {
  const [part, setPart] = useState<"Primer" | "Functions">("Primer");
  return (
    <div class="help">
      <div class="tabs">
        {(["Primer", "Functions"] as const).map((title) => (
          <button type="button" key={title} aria-pressed={title === part} onClick={() => setPart(title)}>
            {title}
          </button>
        ))}
      </div>
      {part === "Primer" ? <Primer engine={engine} /> : engine && <Reference engine={engine} />}
    </div>
  );
}
