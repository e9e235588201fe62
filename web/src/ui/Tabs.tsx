import type { FunctionComponent } from "preact";
import { permitted, type Right } from "../access/rights";
import { param, route } from "../app/router";
import { t, type Message } from "../i18n/translate";
import { useSite } from "../site/hooks";

export interface Tab {
  id: string;
  title: Message;
  View: FunctionComponent;
  needs?: Right[];
}

/** The parts of a page, each with an address of its own. */
export function Tabs({ label, tabs: all }: { label: string; tabs: Tab[] }) {
  const site = useSite();
  const tabs = permitted(all);
  const current = tabs.find((tab) => tab.id === param("tab")) ?? tabs[0]!;
  return (
    <>
      <nav class="tabs" aria-label={label}>
        {tabs.map((tab) => (
          <a
            key={tab.id}
            href={site.href(route.value.page, { tab: tab.id })}
            aria-current={tab === current ? "page" : undefined}
          >
            {t(tab.title)}
          </a>
        ))}
      </nav>
      <current.View />
    </>
  );
}
