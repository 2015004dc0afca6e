// The entry. It is small, so that the engine is starting while the rest of the page loads.

import { createEngine } from "../engine/hopscotch.js";
import { reloadForThreads } from "./offline.js";
import { complaintAboutBrowser } from "./support.js";
import "@fontsource/jetbrains-mono/latin-400.css";
import "./style/base.css";
import "./style/layout.css";
import "./style/projects.css";
import "./style/editor.css";
import "./style/plan.css";
import "./style/views.css";

async function start(): Promise<void> {
  const complaint = complaintAboutBrowser();
  if (complaint) throw new Error(complaint);
  if (await reloadForThreads()) return;
  const starting = createEngine();
  const { showApp } = await import("./app.js").catch(() => {
    throw new Error("A part of Hopscotch could not be downloaded. Check the connection, and reload.");
  });
  showApp(starting);
}

start().catch((error: Error) => {
  document.body.append(
    Object.assign(document.createElement("p"), { className: "empty", role: "alert", textContent: error.message }),
  );
});
