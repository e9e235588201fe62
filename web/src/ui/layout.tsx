import type { ComponentChildren } from "preact";
import { useEffect, useId } from "preact/hooks";

export type Tone = "good" | "warn" | "bad" | "info" | "plain";

export function useTitle(title: string) {
  useEffect(() => void (document.title = `${title} · headcount`), [title]);
}

interface Headed {
  title: string;
  text?: ComponentChildren;
  children?: ComponentChildren;
}

export function PageHead({ title, text, children }: Headed) {
  useTitle(title);
  return (
    <div class="page-head">
      <div>
        <h1>{title}</h1>
        {text && <div class="muted">{text}</div>}
      </div>
      {children && <div class="actions">{children}</div>}
    </div>
  );
}

export function Card({ title, text, actions, children }: Headed & { actions?: ComponentChildren }) {
  const id = useId();
  return (
    <section class="card" aria-labelledby={id}>
      <div class="card-head">
        <div>
          <h2 id={id}>{title}</h2>
          {text && <p class="muted">{text}</p>}
        </div>
        {actions && <div class="actions">{actions}</div>}
      </div>
      {children}
    </section>
  );
}

/** A figure with its name. `kind` is a tone, or "hero" for a page's main figure. */
export function Figure({
  label,
  value,
  beside,
  note,
  kind = "",
  children,
}: {
  label: string;
  value: string;
  /** Small, on the value's line. */
  beside?: string;
  note?: string;
  kind?: string;
  children?: ComponentChildren;
}) {
  return (
    <div class={`figure ${kind}`} role="group" aria-label={label}>
      <span class="label">{label}</span>
      <span class="value">
        <strong>{value}</strong>
        {beside && <span class="note"> {beside}</span>}
      </span>
      {children}
      {note && <span class="note">{note}</span>}
    </div>
  );
}

export function Badge({ tone, children }: { tone: Tone; children: ComponentChildren }) {
  return <span class={`badge ${tone}`}>{children}</span>;
}

/** A line of a list: what it is, a detail below, and on the right whatever is its child. */
export function Row({
  title,
  detail,
  lead,
  children,
}: {
  title: ComponentChildren;
  detail?: ComponentChildren;
  lead?: ComponentChildren;
  children?: ComponentChildren;
}) {
  return (
    <li class="row">
      {lead}
      <div class="grow">
        <div class="row-title">{title}</div>
        {detail && <div class="muted small">{detail}</div>}
      </div>
      {children}
    </li>
  );
}

export function joined(...parts: (string | false | null | undefined)[]): string {
  return parts.filter(Boolean).join(" · ");
}

export function Avatar({ name }: { name: string }) {
  const words = name.match(/[\p{L}\p{N}]+/gu) ?? [];
  const hue = [...name].reduce((sum, letter) => (sum * 31 + letter.codePointAt(0)!) % 360, 0);
  return (
    <span class="avatar" style={{ "--hue": hue }} aria-hidden="true">
      {words
        .slice(0, 2)
        .map((word) => [...word][0])
        .join("")}
    </span>
  );
}
