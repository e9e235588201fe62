import { signal } from "@preact/signals";
import { explain } from "../api/client";
import { t } from "../i18n/translate";

interface Toast {
  text: string;
  failed?: boolean;
  undo?: () => void;
}

const UNDO_MS = 4000;
const current = signal<Toast | undefined>(undefined);

export function toast(shown: Toast) {
  current.value = shown;
  setTimeout(
    () => {
      if (current.peek() === shown) current.value = undefined;
    },
    shown.failed ? 3 * UNDO_MS : UNDO_MS,
  );
}

/** Does some work that has no form to show its outcome in. */
export function attempt(work: Promise<unknown>, done?: string) {
  work.then(
    () => done && toast({ text: done }),
    (error: unknown) => toast({ text: explain(error), failed: true }),
  );
}

export function Toasts() {
  const shown = current.value;
  const undo = () => {
    current.value = undefined;
    shown?.undo?.();
  };
  return (
    <div class="toasts" aria-live="polite">
      {shown && (
        <div class={shown.failed ? "toast failed" : "toast"}>
          <span>{shown.text}</span>
          {shown.undo && <button onClick={undo}>{t("Undo")}</button>}
        </div>
      )}
    </div>
  );
}
