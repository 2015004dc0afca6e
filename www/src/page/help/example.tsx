// A few lines of DML that run where they stand, apart from any project.

import type { JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import type { Engine } from "../../engine/hopscotch.js";

export function Example({ engine, script }: { engine?: Engine; script: string }): JSX.Element {
  const [result, setResult] = useState<string>();
  const gone = useRef(new AbortController()).current;
  useEffect(() => () => gone.abort(), [gone]);

  async function run(): Promise<void> {
    if (!engine) return;
    setResult("Running…");
    const { stdout, diagnostics } = await engine.run(script, { signal: gone.signal });
    setResult(stdout + (diagnostics.find(({ severity }) => severity === "error")?.message ?? ""));
  }

  return (
    <div class="example">
      <pre>{script}</pre>
      <button type="button" disabled={!engine} onClick={run}>
        Run this example
      </button>
      {result !== undefined && <pre role="status">{result}</pre>}
    </div>
  );
}
