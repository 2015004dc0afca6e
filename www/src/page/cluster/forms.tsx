import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Plan } from "../../engine/hopscotch.js";
import { everyNode } from "../plan/walk.js";
import { type ClusterSettings, MAX_DIMENSION } from "../workspace.js";

interface Props {
  settings: ClusterSettings;
  onChange: (settings: ClusterSettings) => void;
}

interface FieldProps {
  label: string;
  /** For screen readers, where the label alone would be ambiguous. */
  name?: string;
  value?: number;
  placeholder?: number;
  min: number;
  max: number;
  isWhole?: boolean;
  onChange: (value?: number) => void;
}

/** The browser refuses a value out of range, and says why. */
function Field({ label, name, value, placeholder, min, max, isWhole, onChange }: FieldProps): JSX.Element {
  // Set only when it changes, or a render in between would wipe what is being typed.
  const field = useRef<HTMLInputElement>(null);
  useLayoutEffect(() => {
    if (field.current) field.current.value = value?.toString() ?? "";
  }, [value]);
  return (
    <label>
      {label}{" "}
      <input
        type="number"
        aria-label={name && `${name}: ${label}`}
        {...{ min, max }}
        step={isWhole ? 1 : "any"}
        ref={field}
        placeholder={placeholder?.toString()}
        onChange={({ currentTarget: input }) => input.reportValidity() && onChange(input.valueAsNumber || undefined)}
      />
    </label>
  );
}

export function ClusterForm({ settings, onChange }: Props): JSX.Element {
  const field = (label: string, key: Exclude<keyof ClusterSettings, "sizes">, isWhole: boolean): JSX.Element => (
    <Field
      {...{ label, isWhole }}
      value={settings[key]}
      min={isWhole ? 1 : 0.5}
      max={100_000}
      onChange={(value) => onChange({ ...settings, [key]: value ?? settings[key] })}
    />
  );
  return (
    <p class="fields controls">
      {field("Driver, GiB", "driverGib", false)}
      {field("Executors", "executors", true)}
      {field("GiB each", "executorGib", false)}
      {field("Cores each", "cores", true)}
    </p>
  );
}

/** A line for each file that the script reads. */
export function SizesForm({ plan, settings, onChange }: Props & { plan: Plan }): JSX.Element {
  const reads = plan.functions.flatMap(({ blocks }) => everyNode(blocks)).filter(({ label }) => label === "read");
  const files = new Map(reads.map((read) => [/^"(?:\.\/)?(.*)"$/s.exec(read.arguments[0]?.constant ?? "")?.[1], read]));
  const line = ([name, read]: [string | undefined, (typeof reads)[number]]): JSX.Element | null => {
    if (name === undefined) return null;
    const typed = Object.hasOwn(settings.sizes, name) ? settings.sizes[name] : undefined;
    const field = (label: string, key: "rows" | "cols" | "percent", placeholder?: number): JSX.Element => (
      <Field
        {...{ label, name, placeholder }}
        {...(key === "percent" ? { min: 0, max: 100 } : { min: 1, max: MAX_DIMENSION, isWhole: true })}
        value={typed?.[key]}
        onChange={(value) => {
          const size = { rows: read.rows, cols: read.cols, ...typed, isFrame: read.shape.includes("frame") };
          onChange({ ...settings, sizes: { ...settings.sizes, [name]: { ...size, [key]: value } } });
        }}
      />
    );
    return (
      <p key={name} class="fields controls sizes">
        <code>{name}</code>
        {field("rows", "rows", read.rows)}
        {field("columns", "cols", read.cols)}
        {field("% non-zero", "percent", 100)}
      </p>
    );
  };
  if (files.size === 0)
    return <p class="remark">To try other sizes, change the script's arguments or let it read a file.</p>;
  return <>{[...files].map(line)}</>;
}
