import { ChevronsUpDown, Ellipsis } from "lucide-preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { Account } from "../access/Account";
import { may, permitted, session } from "../access/rights";
import { t } from "../i18n/translate";
import { useStandbyList } from "../pages/muster/useStandbyList";
import { useKeptRegisters } from "../pages/roll-call/registers";
import { useSite } from "../site/hooks";
import { Dialog } from "../ui/Dialog";
import { Appearance } from "./Appearance";
import { KnownZone } from "./KnownZone";
import { LinkBadge, LinkNotice } from "./LinkState";
import { Withheld } from "./Obstacles";
import { AlertBadge, AlertNotice, useOpenAlerts } from "./OpenAlerts";
import { PAGES, type Page } from "./pages";
import { ALL_SITES, param } from "./router";

function NavLink({ page, current, extra }: { page: Page; current?: Page; extra?: boolean }) {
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

function RegisterKeeper() {
  useKeptRegisters();
  return null;
}

function SiteName() {
  const site = useSite();
  const name = (
    <>
      <img src="icon.svg" alt="" width="32" height="32" />
      <span class="clip">{site.name}</span>
    </>
  );
  return may("counts") && !session.value?.site_id ? (
    <a class="site-switch" href={ALL_SITES} title={t("All sites")}>
      {name}
      <ChevronsUpDown />
    </a>
  ) : (
    <span class="site-switch">{name}</span>
  );
}

/** The navigation around a site's page: a column on wide screens, a tab bar on phones. No `page` is one that is withheld. */
export function Shell({ page }: { page?: Page }) {
  const pages = permitted(PAGES);
  const alerts = useOpenAlerts();
  const [more, setMore] = useState(false);
  const main = useRef<HTMLElement>(null);
  const place = page?.id === "zone" ? `zone ${param("zone")}` : (page?.id ?? "");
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
        <SiteName />
        <div class="badges">
          <LinkBadge />
          <AlertBadge alerts={alerts} />
        </div>
        <nav aria-label={t("Pages")}>
          {pages.map((each) => (
            <NavLink key={each.id} page={each} current={page} extra={!each.onPhone} />
          ))}
          <button
            class="nav-link narrow-only"
            aria-current={page && !page.onPhone ? "page" : undefined}
            onClick={() => setMore(true)}
          >
            <Ellipsis />
            <span>{t("More")}</span>
          </button>
        </nav>
        <div class="wide-only">
          <Account />
          <Appearance />
        </div>
      </header>
      <main ref={main} tabIndex={-1}>
        {/* A muster's list tells of the link itself, without moving its rows. */}
        {!(page?.id === "muster" && param("id")) && <LinkNotice />}
        {page?.id === "now" && <AlertNotice alerts={alerts} />}
        {page ? (
          <KnownZone>
            <page.View key={place} />
          </KnownZone>
        ) : (
          <Withheld />
        )}
      </main>
      {more && (
        <Dialog title={t("More")} onClose={() => setMore(false)}>
          <div onClick={() => setMore(false)}>
            {pages
              .filter((each) => !each.onPhone)
              .map((each) => (
                <NavLink key={each.id} page={each} current={page} />
              ))}
          </div>
          <Account />
          <Appearance />
        </Dialog>
      )}
      {page?.id !== "muster" && may("muster") && <StandbyKeeper />}
      {may("register") && <RegisterKeeper />}
    </div>
  );
}
