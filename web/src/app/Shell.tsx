import { ChevronsUpDown, Ellipsis } from "lucide-preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { t } from "../i18n/translate";
import { useStandbyList } from "../pages/muster/useStandbyList";
import { useSite } from "../site/hooks";
import { Dialog } from "../ui/Dialog";
import { Appearance } from "./Appearance";
import { LinkBadge, LinkNotice } from "./LinkState";
import { PAGES, type Page } from "./pages";
import { ALL_SITES, param } from "./router";

function NavLink({ page, current, extra }: { page: Page; current: Page; extra?: boolean }) {
  const site = useSite();
  return (
    <a
      href={site.href(page.id)}
      class={extra ? "nav-link wide-only" : "nav-link"}
      aria-current={page === current ? "page" : undefined}
    >
      <page.icon />
      <span>{t(page.title)}</span>
    </a>
  );
}

function StandbyKeeper() {
  useStandbyList("slow");
  return null;
}

/** The navigation around a site's page: a column on wide screens, a tab bar on phones. */
export function Shell({ page }: { page: Page }) {
  const site = useSite();
  const [more, setMore] = useState(false);
  const main = useRef<HTMLElement>(null);
  const place = page.id === "zone" ? `zone ${param("zone")}` : page.id;
  const firstPlace = useRef<string | null>(place);

  useEffect(() => {
    if (firstPlace.current === place) return;
    firstPlace.current = null;
    // As after a real page load, the keyboard and a screen reader start from the new page's top.
    scrollTo(0, 0);
    main.current?.focus({ preventScroll: true });
  }, [place]);

  return (
    <div class="shell">
      <button class="skip button primary" onClick={() => main.current?.focus()}>
        {t("Skip to the page")}
      </button>
      <header class="side">
        <a class="site-switch" href={ALL_SITES} title={t("All sites")}>
          <img src="icon.svg" alt="" width="32" height="32" />
          <span class="clip">{site.name}</span>
          <ChevronsUpDown />
        </a>
        <LinkBadge />
        <nav aria-label={t("Pages")}>
          {PAGES.map((each) => (
            <NavLink key={each.id} page={each} current={page} extra={!each.onPhone} />
          ))}
          <button
            class="nav-link narrow-only"
            aria-current={page.onPhone ? undefined : "page"}
            onClick={() => setMore(true)}
          >
            <Ellipsis />
            <span>{t("More")}</span>
          </button>
        </nav>
        <div class="wide-only">
          <Appearance />
        </div>
      </header>
      <main ref={main} tabIndex={-1}>
        <LinkNotice />
        <page.View key={place} />
      </main>
      {more && (
        <Dialog title={t("More")} onClose={() => setMore(false)}>
          <div onClick={() => setMore(false)}>
            {PAGES.filter((each) => !each.onPhone).map((each) => (
              <NavLink key={each.id} page={each} current={page} />
            ))}
          </div>
          <Appearance />
        </Dialog>
      )}
      {page.id !== "muster" && <StandbyKeeper />}
    </div>
  );
}
