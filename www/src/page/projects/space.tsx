// How much of the browser's storage is in use.

import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { bytes } from "../format.js";

/** It looks again whenever `changes` is another value. */
export function SpaceInUse({ changes }: { changes: unknown }): JSX.Element | null {
  const [space, setSpace] = useState<{ usage?: number; quota?: number; isPersistent: boolean }>();
  useEffect(() => {
    const look = async (): Promise<void> =>
      setSpace({ ...(await navigator.storage.estimate()), isPersistent: await navigator.storage.persisted() });
    // A page that is not served securely has no such figures.
    look().catch(() => {});
  }, [changes]);
  if (space?.usage === undefined || space.quota === undefined) return null;
  return (
    <p class="remark space">
      This browser keeps {bytes(space.usage)} for Hopscotch, of {bytes(space.quota)} that it allows.
      {!space.isPersistent && " It may clear that if the disk runs full, so export what matters as a zip, under Share."}
    </p>
  );
}
