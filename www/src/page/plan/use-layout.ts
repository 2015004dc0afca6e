import { useEffect, useState } from "preact/hooks";
import type { Drawn, Layout } from "./layout.js";

const MAX_CACHED = 60;

let worker: Worker | undefined;
const waiting: ((layout: Layout | null) => void)[] = [];

/** An edit leaves most blocks as they were. The least recently used comes first. */
const cache = new Map<string, Promise<Layout | null>>();

function layOut(key: string): Promise<Layout | null> {
  const layout =
    cache.get(key) ??
    new Promise<Layout | null>((resolve) => {
      waiting.push(resolve);
      worker ??= new Worker(new URL("./layout-worker.ts", import.meta.url), { type: "module" });
      worker.onmessage = ({ data }: MessageEvent<Layout | null>) => waiting.shift()?.(data);
      worker.postMessage(key);
    });
  cache.delete(key);
  cache.set(key, layout);
  for (const stale of [...cache.keys()].slice(0, -MAX_CACHED)) cache.delete(stale);
  return layout;
}

/** The last layout stays until the new one is there. It is `null` if there can be none. */
export function useLayout(nodes: Drawn[] | undefined): { layout?: Layout | null; isCurrent: boolean } {
  const key = nodes && JSON.stringify(nodes);
  const [latest, setLatest] = useState<{ key: string; layout: Layout | null }>();
  useEffect(() => {
    let isWanted = true;
    if (key) layOut(key).then((layout) => isWanted && setLatest({ key, layout }));
    return () => {
      isWanted = false;
    };
  }, [key]);
  return { layout: latest?.layout, isCurrent: latest?.key === key };
}
