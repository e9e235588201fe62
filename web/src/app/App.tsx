import { useEffect } from "preact/hooks";
import { linkWaits, redeeming } from "../access/link";
import { may, reaches, session } from "../access/rights";
import { unanswered } from "../access/session";
import { SignInPage } from "../access/SignInPage";
import { CheckInPage } from "../pages/check-in/CheckInPage";
import { NewSecret } from "../pages/keys/NewSecret";
import { SitesPage } from "../pages/sites/SitesPage";
import { Toasts } from "../ui/toasts";
import { Opening, OtherSite } from "./Obstacles";
import { href, isCheckIn, replace, route } from "./router";
import { SiteView } from "./SiteView";

function SignedIn({ ownSite }: { ownSite: string | null }) {
  const { siteId } = route.value;
  // A key that may only send cannot list the sites.
  const home = ownSite ?? (may("counts") ? undefined : "default");
  useEffect(() => {
    if (!siteId && home) replace(href(home));
  }, [siteId, home]);
  if (!siteId) return home ? null : <SitesPage />;
  return reaches(siteId) ? <SiteView key={siteId} id={siteId} /> : <OtherSite ownSite={ownSite!} />;
}

export function App() {
  const held = session.value;
  if (isCheckIn.value) return <CheckInPage />;
  return (
    <>
      {(held === undefined && !linkWaits.value) || redeeming.value ? (
        <Opening unreachable={unanswered.value && !redeeming.value} />
      ) : held ? (
        <SignedIn key={JSON.stringify(held)} ownSite={held.site_id} />
      ) : (
        <SignInPage />
      )}
      <NewSecret />
      <Toasts />
    </>
  );
}
