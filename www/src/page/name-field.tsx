// A field in which something gets its name. Enter takes it, and Escape gives up.

import type { JSX } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { Prose } from "./format.js";

interface Props {
  label: string;
  initial: string;
  /** It throws to refuse the name, and the reason is shown. */
  onName: (name: string) => void | Promise<void>;
  onClose: () => void;
}

export function NameField({ label, initial, onName, onClose }: Props): JSX.Element {
  const input = useRef<HTMLInputElement>(null);
  const [refusal, setRefusal] = useState("");
  useLayoutEffect(() => {
    input.current?.focus();
    input.current?.setSelectionRange(initial.lastIndexOf("/") + 1, initial.replace(/\.\w+$/, "").length);
  }, [initial]);

  async function submit(event: Event): Promise<void> {
    event.preventDefault();
    try {
      await onName(input.current?.value.trim() ?? "");
      onClose();
    } catch (error) {
      setRefusal((error as Error).message);
    }
  }

  function giveUpOnEscape(event: KeyboardEvent): void {
    if (event.key !== "Escape") return;
    // A dialog around the field would close too.
    event.preventDefault();
    onClose();
  }

  return (
    <form class="name-field" onSubmit={submit} onKeyDown={giveUpOnEscape}>
      <input ref={input} aria-label={label} defaultValue={initial} spellcheck={false} required />
      <button type="submit">OK</button>
      <button type="button" onClick={onClose}>
        Cancel
      </button>
      {refusal && (
        <p class="failed" role="alert">
          <Prose text={refusal} />
        </p>
      )}
    </form>
  );
}
