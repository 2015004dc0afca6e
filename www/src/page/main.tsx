import { render } from "preact";
import { App } from "./app.js";
import "./style/base.css";
import "./style/layout.css";
import "./style/plan.css";

render(<App />, document.body);
