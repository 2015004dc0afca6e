// The views, in the order of their tabs. To add one, write its component and list it here.

import type { JSX } from "preact";
import { onDemand } from "../on-demand.js";
import { PlanView } from "./plan.js";
import type { ViewProps } from "./shared.js";

interface Entry {
  /** As links name it. */
  id: string;
  title: string;
  Component: (props: ViewProps) => JSX.Element | null;
}

export const VIEWS: [Entry, ...Entry[]] = [
  { id: "plan", title: "Plan", Component: PlanView },
  { id: "passes", title: "Passes", Component: onDemand(async () => (await import("./passes.js")).PassesView) },
  {
    id: "decisions",
    title: "Decisions",
    Component: onDemand(async () => (await import("./decisions.js")).DecisionsView),
  },
  { id: "calls", title: "Calls", Component: onDemand(async () => (await import("./calls.js")).CallsView) },
  { id: "profile", title: "Profile", Component: onDemand(async () => (await import("./profile.js")).ProfileView) },
  { id: "parallel", title: "Parallel", Component: onDemand(async () => (await import("./parallel.js")).ParallelView) },
  { id: "compare", title: "Compare", Component: onDemand(async () => (await import("./compare.js")).CompareView) },
  {
    id: "variables",
    title: "Variables",
    Component: onDemand(async () => (await import("./variables.js")).VariablesView),
  },
  { id: "cluster", title: "Cluster", Component: onDemand(async () => (await import("./cluster.js")).ClusterView) },
];

export const viewNamed = (id: string): Entry => VIEWS.find((view) => view.id === id) ?? VIEWS[0];
