import { SearchX, Unplug } from "lucide-preact";
import { useEffect, useMemo } from "preact/hooks";
import { t } from "../i18n/translate";
import { MusterContext, MusterDesk } from "../pages/muster/desk";
import { SitesPage } from "../pages/sites/SitesPage";
import { SiteContext } from "../site/hooks";
import { Site } from "../site/site";
import { Empty, Spinner } from "../ui/states";
import { Toasts } from "../ui/toasts";
import { PAGES, SCREENS } from "./pages";
import { ALL_SITES, route } from "./router";
import { Shell } from "./Shell";

function SiteView({ id }: { id: string }) {
  const site = useMemo(() => new Site(id), [id]);
  const desk = useMemo(() => new MusterDesk(id), [id]);
  useEffect(() => () => [site, desk].forEach((each) => each.stop()), [site, desk]);

  if (site.state.value !== "ready") {
    return (
      <main class="centred">
        {site.state.value === "missing" ? (
          <Empty icon={SearchX} title={t("There is no site “{id}”", { id })}>
            <a class="button" href={ALL_SITES}>
              {t("All sites")}
            </a>
          </Empty>
        ) : site.live.link.value === "lost" ? (
          <Empty
            icon={Unplug}
            title={t("The server cannot be reached.")}
            text={t("This page keeps trying.")}
          />
        ) : (
          <Spinner />
        )}
      </main>
    );
  }
  const Screen = SCREENS.get(route.value.page);
  const page = PAGES.find((each) => each.id === route.value.page) ?? PAGES[0]!;
  return (
    <SiteContext.Provider value={site}>
      <MusterContext.Provider value={desk}>
        {Screen ? <Screen /> : <Shell page={page} />}
      </MusterContext.Provider>
    </SiteContext.Provider>
  );
}

export function App() {
  const { siteId } = route.value;
  return (
    <>
      {siteId ? <SiteView key={siteId} id={siteId} /> : <SitesPage />}
      <Toasts />
    </>
  );
}
