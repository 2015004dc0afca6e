// The page's side of the service worker, which gives isolation on any host, and offline use.

const RELOADED = "hopscotch.reloaded";
const PATIENCE_MS = 3000;
const SETTLING_MS = 1000;

const register = (): Promise<unknown> =>
  navigator.serviceWorker.register("./service-worker.js", { updateViaCache: "none" });

/** Reloads once, if only the service worker can supply the headers that threads need. Says whether it does. */
export async function reloadForThreads(): Promise<boolean> {
  try {
    if (crossOriginIsolated) sessionStorage.removeItem(RELOADED);
    // A frame is isolated only if its parent is.
    if (crossOriginIsolated || window !== top || sessionStorage.getItem(RELOADED) || !(await register())) return false;
    if (
      !(await Promise.race([navigator.serviceWorker.ready, new Promise((resolve) => setTimeout(resolve, PATIENCE_MS))]))
    )
      return false;
    sessionStorage.setItem(RELOADED, "yes");
    location.reload();
    return true;
  } catch {
    // The browser allows no service worker or no storage here.
    return false;
  }
}

/** Called once the page works, so that it does not compete with the first download or the first run. */
export function saveForOffline(): void {
  const save = async (): Promise<void> => {
    await register();
    (await navigator.serviceWorker.ready).active?.postMessage("save");
  };
  setTimeout(() => save().catch(() => {}), SETTLING_MS);
}
