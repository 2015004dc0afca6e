import { render } from "preact";
import { App } from "./app.js";
import { reloadForThreads } from "./offline.js";
import "./style/base.css";
import "./style/layout.css";
import "./style/editor.css";
import "./style/plan.css";
import "./style/views.css";

reloadForThreads().then((reloads) => reloads || render(<App />, document.body));
