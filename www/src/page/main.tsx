// The entry. It is small, so that the engine is starting while the rest of the page loads.

import { createEngine } from "../engine/hopscotch.js";
import { reloadForThreads } from "./offline.js";
import "./style/base.css";
import "./style/layout.css";
import "./style/editor.css";
import "./style/plan.css";
import "./style/views.css";

reloadForThreads().then(async (reloads) => {
  if (reloads) return;
  const starting = createEngine();
  (await import("./app.js")).showApp(starting);
});
