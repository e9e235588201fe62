// Labelled controls. With `initial` a form owns the value, and with `value` the caller does. Only the
// first `initial` counts, so a field that differs from it was changed by the user.

import { Search } from "lucide-preact";
import type { ComponentChildren, InputHTMLAttributes, TextareaHTMLAttributes } from "preact";
import { useId, useState } from "preact/hooks";
import { t } from "../i18n/translate";
import { SECONDS, secondsIn } from "../time/durations";

interface Labelled {
  label: string;
  hint?: string;
}

function Field({
  label,
  hint,
  children,
}: Labelled & { children: (ids: { id: string; "aria-describedby"?: string }) => ComponentChildren }) {
  const id = useId();
  return (
    <div class="field">
      <label for={id}>{label}</label>
      {children({ id, "aria-describedby": hint && `${id}-hint` })}
      {hint && (
        <span id={`${id}-hint`} class="muted small">
          {hint}
        </span>
      )}
    </div>
  );
}

type InputProps = Labelled &
  Omit<InputHTMLAttributes<HTMLInputElement>, "label"> & {
    initial?: string | number | null;
    /** Like `value`, but not written back over a date or a time that is half typed. */
    follows?: string;
  };

export function Input({ label, hint, initial, follows, ...rest }: InputProps) {
  const [first] = useState(initial);
  const follow = (input: HTMLInputElement | null) => {
    if (input && follows !== undefined && input !== document.activeElement) input.value = follows;
  };
  return (
    <Field label={label} hint={hint}>
      {(ids) => <input {...ids} ref={follow} autocomplete="off" defaultValue={first?.toString()} {...rest} />}
    </Field>
  );
}

type TextAreaProps = Labelled & TextareaHTMLAttributes<HTMLTextAreaElement> & { initial?: string };

export function TextArea({ label, hint, initial, ...rest }: TextAreaProps) {
  const [first] = useState(initial);
  return (
    <Field label={label} hint={hint}>
      {(ids) => <textarea {...ids} spellcheck={false} defaultValue={first} {...rest} />}
    </Field>
  );
}

export type Option = [value: string, label: string];

export function timeZoneOptions(): Option[] {
  const zones = new Set(["UTC", ...Intl.supportedValuesOf("timeZone")]);
  return [...zones].map((zone) => [zone, zone.replaceAll("_", " ")]);
}

export interface SelectProps extends Labelled {
  options: Option[];
  name?: string;
  required?: boolean;
  initial?: string;
  value?: string;
  onChange?: (value: string) => void;
}

export function Select({ label, hint, options, initial, value, onChange, ...rest }: SelectProps) {
  const [own, setOwn] = useState(initial);
  const chosen = value ?? own ?? options[0]?.[0] ?? "";
  // A value that is no longer offered stays visible, rather than turning into another unnoticed.
  const all: Option[] =
    !chosen || options.some(([each]) => each === chosen) ? options : [...options, [chosen, chosen]];
  return (
    <Field label={label} hint={hint}>
      {(ids) => (
        <select
          {...ids}
          {...rest}
          value={chosen}
          onChange={(event) => (onChange ?? setOwn)(event.currentTarget.value)}
        >
          {all.map(([each, text]) => (
            <option key={each} value={each}>
              {text}
            </option>
          ))}
        </select>
      )}
    </Field>
  );
}

export function Check({
  label,
  hint,
  name,
  value,
  initial,
}: Labelled & { name: string; value?: string; initial?: boolean }) {
  const [first] = useState(initial);
  return (
    <label class="check">
      <input type="checkbox" name={name} value={value ?? "on"} defaultChecked={first} />
      <span>
        {label}
        {hint && <span class="muted small">{hint}</span>}
      </span>
    </label>
  );
}

/** One of a few, where each needs a sentence to explain it. */
export function Choice({
  label,
  value,
  options,
  onChange,
}: {
  label: string;
  value: string;
  options: [value: string, label: string, hint: string][];
  onChange: (value: string) => void;
}) {
  const name = useId();
  return (
    <fieldset>
      <legend>{label}</legend>
      {options.map(([each, text, hint]) => (
        <label key={each} class="check">
          <input type="radio" name={name} checked={each === value} onChange={() => onChange(each)} />
          <span>
            {text}
            <span class="muted small">{hint}</span>
          </span>
        </label>
      ))}
    </fieldset>
  );
}

/** "2h30m" is 150 of "m": the largest unit in which it is whole. */
function inOneUnit(text: string): [number, string] {
  const seconds = secondsIn(text);
  const unit = ["d", "h", "m"].find((each) => seconds % SECONDS[each]! === 0) ?? "s";
  return [Math.ceil(seconds / SECONDS[unit]!), unit];
}

export function DurationField({
  label,
  hint,
  name,
  initial,
  required,
  min = 1,
}: Labelled & { name: string; initial?: string; required?: boolean; min?: number }) {
  const [[amount, firstUnit]] = useState(initial ? inOneUnit(initial) : ["", "h"]);
  const [unit, setUnit] = useState(firstUnit);
  return (
    <Field label={label} hint={hint}>
      {(ids) => (
        <div class="pair">
          <input
            {...ids}
            type="number"
            min={min}
            name={name}
            required={required}
            defaultValue={String(amount)}
          />
          <select
            name={`${name}_unit`}
            aria-label={t("Unit")}
            value={unit}
            onChange={(event) => setUnit(event.currentTarget.value)}
          >
            <option value="s">{t("seconds")}</option>
            <option value="m">{t("minutes")}</option>
            <option value="h">{t("hours")}</option>
            <option value="d">{t("days")}</option>
          </select>
        </div>
      )}
    </Field>
  );
}

export function SearchBox({
  label,
  value,
  onChange,
}: {
  label: string;
  value: string;
  onChange: (value: string) => void;
}) {
  return (
    <span class="search">
      <Search />
      <input
        type="search"
        aria-label={label}
        placeholder={label}
        value={value}
        onInput={(event) => onChange(event.currentTarget.value)}
      />
    </span>
  );
}

export function Advanced({ open, children }: { open?: boolean; children: ComponentChildren }) {
  return (
    <details open={open}>
      <summary>{t("More options")}</summary>
      <div class="form">{children}</div>
    </details>
  );
}
