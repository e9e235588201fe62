import { withParams } from "../../api/client";
import { language } from "../../app/preferences";
import { t } from "../../i18n/translate";
import { useSite } from "../../site/hooks";
import { Copyable, LoopbackNotice } from "../../ui/Copyable";
import { Dialog } from "../../ui/Dialog";

const inAttribute = (text: string) => text.replace(/[&<>"]/g, (sign) => `&#${sign.charCodeAt(0)};`);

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
      <LoopbackNotice />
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
