// The view, and a second one beside it if the user wants that.

import type { JSX, Ref } from "preact";
import { useMemo, useRef } from "preact/hooks";
import type { Engine, Profile } from "../../engine/hopscotch.js";
import type { ShowPlace } from "../format.js";
import type { Notify } from "../notice.js";
import type { Project } from "../projects/project.js";
import { Split } from "../split.js";
import type { Session } from "../use-session.js";
import { ViewPane } from "./pane.js";
import type { ViewProps } from "./shared.js";

interface Props {
  engine?: Engine;
  project: Project;
  session: Session;
  profile?: Profile;
  viewRef: Ref<HTMLDivElement>;
  fillButton: JSX.Element;
  showPlace: ShowPlace;
  onRun: () => void;
  notify: Notify;
}

export function ViewPanes({
  engine,
  project,
  session,
  profile,
  viewRef,
  fillButton,
  showPlace,
  onRun,
  notify,
}: Props): JSX.Element {
  const { view, pinned, disabled, cluster } = project.contents.workspace;
  const { data, compilation, run } = session;
  const { plan, planInputs: inputs } = compilation;
  const variables = run?.outcome?.variables;
  const latestOnRun = useRef(onRun);
  latestOnRun.current = onRun;

  const viewProps = useMemo((): ViewProps | undefined => {
    if (!engine || !plan || !inputs) return undefined;
    return {
      ...{ engine, plan, inputs, profile, variables, view, pinned, disabled, cluster, data, showPlace, notify },
      program: () => project.contents.workspace,
      change: (changes) => project.change(changes),
      changeView: (changes) => project.changeView(changes),
      onRun: () => latestOnRun.current(),
    };
  }, [engine, plan, inputs, profile, variables, view, pinned, disabled, cluster, data, showPlace]);

  const isStale = compilation.inputs !== inputs;
  const placeholder = (
    <p class="empty">
      {isStale ? "The plan appears once the script compiles. " : "Loading the compiler… "}
      {engine && disabled.length > 0 && (
        <button type="button" onClick={() => project.change({ disabled: [] })}>
          Turn all passes on
        </button>
      )}
    </p>
  );
  function staleness(id: string): string | undefined {
    if (id !== "variables") return isStale ? "From the last version that compiled" : undefined;
    return variables?.length && run?.inputs !== session.inputs ? "From a run before the last change" : undefined;
  }
  const common = { viewProps, staleness, placeholder };
  const besideButton = (title: string, beside?: string): JSX.Element => (
    <button type="button" class="quiet beside" onClick={() => project.changeView({ beside })}>
      {title}
    </button>
  );
  return (
    <Split
      label="Between the two views"
      initial={50}
      first={
        <ViewPane
          {...common}
          label="View"
          id={view.tab}
          viewRef={viewRef}
          choose={(tab) => project.changeView({ tab })}
        >
          {!view.beside && besideButton("Second view", view.tab === "plan" ? "profile" : "plan")}
          {fillButton}
        </ViewPane>
      }
      second={
        view.beside && (
          <ViewPane
            {...common}
            label="Second view"
            id={view.beside}
            choose={(beside) => project.changeView({ beside })}
          >
            {besideButton("Close")}
          </ViewPane>
        )
      }
    />
  );
}
