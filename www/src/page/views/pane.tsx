// One view, under the tabs of the groups and of its own group.

import type { ComponentChildren, JSX, Ref } from "preact";
import { useMemo, useRef } from "preact/hooks";
import { GROUPS, VIEWS, viewNamed } from "./index.js";
import type { ViewProps } from "./shared.js";

interface Props {
  label: string;
  id: string;
  /** `undefined` while there is no plan. It is a new object only when something in it has changed. */
  viewProps?: ViewProps;
  /** For the view with this id: what it shows, if that is from an earlier text. */
  staleness: (id: string) => string | undefined;
  placeholder: JSX.Element;
  viewRef?: Ref<HTMLDivElement>;
  choose: (id: string) => void;
  /** Further buttons. */
  children: ComponentChildren;
}

export function ViewPane({
  label,
  id,
  viewProps,
  staleness,
  placeholder,
  viewRef,
  choose,
  children,
}: Props): JSX.Element {
  const shown = viewNamed(id);
  const lastInGroup = useRef(new Map<string, string>()).current.set(shown.group, shown.id);
  const viewsIn = (group: string) => VIEWS.filter((view) => view.group === group);
  // Typing renders this again, but must not render the view again.
  const content = useMemo(
    () => viewProps && <shown.Component {...viewProps} view={{ ...viewProps.view, tab: shown.id }} />,
    [shown, viewProps],
  );
  return (
    <section class="explanation" aria-label={label}>
      <div class="bar">
        <div class="tabs" role="tablist" aria-label="Groups of views">
          {Object.entries(GROUPS).map(([group, question]) => (
            <button
              type="button"
              role="tab"
              key={group}
              title={question}
              aria-selected={shown.group === group}
              onClick={() => choose(lastInGroup.get(group) ?? viewsIn(group)[0]?.id ?? id)}
            >
              {group}
            </button>
          ))}
        </div>
        <span class="end" />
        {children}
      </div>
      {viewsIn(shown.group).length > 1 && (
        <div class="bar tabs inner">
          {viewsIn(shown.group).map((view) => (
            <button type="button" key={view.id} aria-pressed={view === shown} onClick={() => choose(view.id)}>
              {view.title}
            </button>
          ))}
        </div>
      )}
      {content && staleness(shown.id) && <p class="bar remark">{staleness(shown.id)}</p>}
      <div class="view" ref={viewRef}>
        {content ?? placeholder}
      </div>
    </section>
  );
}
