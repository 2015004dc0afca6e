// Components that are not part of the first download.

import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";

type Component<Props> = (props: Props) => JSX.Element | null;

export function onDemand<Props extends object>(load: () => Promise<Component<Props>>): Component<Props> {
  let Loaded: Component<Props> | undefined;
  return (props) => {
    const [state, setState] = useState<"loading" | "loaded" | "failed">("loading");
    useEffect(() => {
      const show = (component: Component<Props>): void => {
        Loaded = component;
        setState("loaded");
      };
      if (!Loaded) load().then(show, () => setState("failed"));
    }, []);
    if (Loaded) return <Loaded {...props} />;
    if (state === "loading") return <p class="empty pending">Loading…</p>;
    return <p class="empty">This part of the page could not be downloaded. Reload to try again: scripts are kept.</p>;
  };
}
