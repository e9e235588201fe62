import { useEffect, useMemo } from "preact/hooks";
import { homePage, permitted } from "../access/rights";
import { MusterContext, MusterDesk } from "../pages/muster/desk";
import { SiteContext } from "../site/hooks";
import { Site } from "../site/site";
import { MissingSite, Opening } from "./Obstacles";
import { PAGES, SCREENS } from "./pages";
import { route } from "./router";
import { Shell } from "./Shell";

function PageView() {
  const id = route.value.page || homePage();
  const Screen = permitted(SCREENS).find((each) => each.id === id)?.View;
  if (Screen) return <Screen />;
  const pages = permitted(PAGES);
  // A key that may only send has no "now", and opens on the first page that it has.
  const isWithheld = id !== "now" && [...PAGES, ...SCREENS].some((each) => each.id === id);
  return <Shell page={pages.find((each) => each.id === id) ?? (isWithheld ? undefined : pages[0])} />;
}

export function SiteView({ id }: { id: string }) {
  const site = useMemo(() => new Site(id), [id]);
  const desk = useMemo(() => new MusterDesk(id), [id]);
  useEffect(() => () => [site, desk].forEach((each) => each.stop()), [site, desk]);

  if (site.state.value === "missing") return <MissingSite id={id} />;
  if (site.state.value === "loading") return <Opening unreachable={site.live.link.value === "lost"} />;
  return (
    <SiteContext.Provider value={site}>
      <MusterContext.Provider value={desk}>
        <PageView />
      </MusterContext.Provider>
    </SiteContext.Provider>
  );
}
