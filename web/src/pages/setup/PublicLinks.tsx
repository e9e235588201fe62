import { Check, Copy } from "lucide-preact";
import { useRef, useState } from "preact/hooks";
import { withParams } from "../../api/client";
import { language } from "../../app/preferences";
import { t } from "../../i18n/translate";
import { useSite } from "../../site/hooks";
import { Dialog } from "../../ui/Dialog";
import { TextArea } from "../../ui/fields";
import { Notice } from "../../ui/states";

const LOOPBACK = /^(localhost|127\.[\d.]+|\[::1\])$/;

const inAttribute = (text: string) => text.replace(/[&<>"]/g, (sign) => `&#${sign.charCodeAt(0)};`);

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

function Copyable({ label, text, rows }: { label: string; text: string; rows: number }) {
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

/** A public zone's addresses, and the HTML that shows it on another website, in the reader's language. */
export function PublicLinks({ zoneId, onClose }: { zoneId: string; onClose: () => void }) {
  const site = useSite();
  const name = site.zoneName(zoneId);
  const data = new URL(
    `v1/public/${encodeURIComponent(site.id)}/${encodeURIComponent(zoneId)}`,
    location.href,
  ).href;
  const params = { lang: language.value === "zh" && "zh" };
  const [page, badge] = [withParams(`${data}/page`, params), withParams(`${data}/badge.svg`, params)];
  const title = t("How busy {zone} is", { zone: name });
  return (
    <Dialog
      title={t("Public links of {name}", { name })}
      text={t(
        site.settings.zones[zoneId]?.public === "count"
          ? "Anyone who can reach this server can see the count, with no key."
          : "Anyone who can reach this server can see whether it is quiet, busy or full, with no key.",
      )}
      onClose={onClose}
    >
      <a href={page} target="_blank" rel="noreferrer">
        <img class="public-badge" src={badge} alt={title} />
      </a>
      {LOOPBACK.test(location.hostname) && (
        <Notice tone="info">
          {t(
            "These addresses work only on this computer. To get ones for others, open the dashboard by the server’s public name.",
          )}
        </Notice>
      )}
      <Copyable label={t("Web page")} text={page} rows={2} />
      <Copyable
        label={t("The page, in your own website")}
        text={`<iframe src="${inAttribute(page)}" title="${inAttribute(title)}" width="460" height="190"></iframe>`}
        rows={4}
      />
      <Copyable
        label={t("A badge, in your own website")}
        text={`<img src="${inAttribute(badge)}" alt="${inAttribute(title)}">`}
        rows={3}
      />
      <Copyable label={t("Data, as JSON")} text={data} rows={2} />
    </Dialog>
  );
}
