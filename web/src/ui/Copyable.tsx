// Addresses and secrets that are to be passed on.

import { Check, Copy } from "lucide-preact";
import { useRef, useState } from "preact/hooks";
import { t } from "../i18n/translate";
import { TextArea } from "./fields";
import { Notice } from "./states";

const LOOPBACK = /^(localhost|127\.[\d.]+|\[::1\])$/;

/** Whether the field's text is now on the clipboard. If not, it is left selected. */
async function copyFrom(field: HTMLTextAreaElement): Promise<boolean> {
  try {
    await navigator.clipboard.writeText(field.value);
    return true;
  } catch {
    // On plain HTTP, browsers have only the older way.
    field.focus();
    field.select();
    return document.execCommand("copy");
  }
}

export function Copyable({ label, text, rows }: { label: string; text: string; rows: number }) {
  const box = useRef<HTMLDivElement>(null);
  const [copied, setCopied] = useState<boolean>();
  const copy = async () => setCopied(await copyFrom(box.current!.querySelector("textarea")!));
  return (
    <div ref={box}>
      <div class="copyable">
        <TextArea label={label} value={text} rows={rows} readOnly />
        <button
          class="icon-button"
          title={t("Copy")}
          aria-label={t("Copy: {what}", { what: label })}
          onClick={() => void copy()}
          onBlur={() => copied && setCopied(undefined)}
        >
          {copied ? <Check /> : <Copy />}
        </button>
      </div>
      <p class={copied ? "unseen" : "muted small"} role="status">
        {copied && t("Copied.")}
        {copied === false && t("The text is selected. Copy it with the keyboard or the menu.")}
      </p>
    </div>
  );
}

/** For addresses that are made from the one at which the dashboard is open. */
export function LoopbackNotice() {
  return LOOPBACK.test(location.hostname) ? (
    <Notice tone="info">
      {t(
        "These addresses work only on this computer. To get ones for others, open the dashboard by the server’s public name.",
      )}
    </Notice>
  ) : null;
}
