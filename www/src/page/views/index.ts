// The views, in the order of their tabs. To add one, write its component and list it here.

import type { JSX } from "preact";
import { CallsView } from "./calls.js";
import { CompareView } from "./compare.js";
import { DecisionsView } from "./decisions.js";
import { ParallelView } from "./parallel.js";
import { PassesView } from "./passes.js";
import { PlanView } from "./plan.js";
import { ProfileView } from "./profile.js";
import type { ViewProps } from "./shared.js";
import { VariablesView } from "./variables.js";

interface Entry {
  /** As links name it. */
  id: string;
  title: string;
  Component: (props: ViewProps) => JSX.Element;
}

export const VIEWS: [Entry, ...Entry[]] = [
  { id: "plan", title: "Plan", Component: PlanView },
  { id: "passes", title: "Passes", Component: PassesView },
  { id: "decisions", title: "Decisions", Component: DecisionsView },
  { id: "calls", title: "Calls", Component: CallsView },
  { id: "profile", title: "Profile", Component: ProfileView },
  { id: "parallel", title: "Parallel", Component: ParallelView },
  { id: "compare", title: "Compare", Component: CompareView },
  { id: "variables", title: "Variables", Component: VariablesView },
];

export const viewNamed = (id: string): Entry => VIEWS.find((view) => view.id === id) ?? VIEWS[0];
