import { ChevronRight } from "lucide-preact";
import { useMemo, useState } from "preact/hooks";
import { Trend, useSiteSpan } from "../../charts/Trend";
import { likelyRange, matches } from "../../i18n/formats";
import { number, t } from "../../i18n/translate";
import { useSite } from "../../site/hooks";
import { pathTo, type Tree, type ZoneNode } from "../../site/tree";
import { SearchBox } from "../../ui/fields";
import { Fullness } from "../../ui/Fullness";
import { Badge, Card } from "../../ui/layout";
import { Meter } from "../../ui/Meter";
import { useRowsInView } from "./useRowsInView";

/** A search shows what it finds, folded or not, with the zones above. */
function rowsOf(tree: Tree, search: string, folded: Set<string>): ZoneNode[] {
  const nodes = [...tree.values()];
  if (search.trim())
    return [...new Set(nodes.filter((node) => matches(search, node.name, node.id)).flatMap(pathTo))];
  return nodes.filter((node) => !pathTo(node.parent).some((above) => folded.has(above.id)));
}

function NameAndCount({ node }: { node: ZoneNode }) {
  const zone = useSite().occupancy(node.id);
  const capacity = zone?.capacity;
  const range = zone && !zone.silent && likelyRange(zone);
  return (
    <>
      <span class="zone-name grow">
        <span class={node.children.length ? "clip strong" : "clip"}>{node.name}</span>
        <span class="zone-badges">
          {range && <span class="zone-range muted small">{range}</span>}
          {zone?.silent && <Badge tone="warn">{t("Unsure")}</Badge>}
          {zone && <Fullness zone={zone} />}
        </span>
      </span>
      <span class="zone-load">
        <span>
          <b>{number(zone?.count)}</b>
          {capacity != null && <span class="muted"> / {number(capacity)}</span>}
        </span>
        {zone && capacity != null && <Meter value={zone.count} of={capacity} />}
      </span>
    </>
  );
}

export function ZoneTree() {
  const site = useSite();
  const { tree } = site;
  const [search, setSearch] = useState("");
  const [folded, setFolded] = useState(new Set<string>());
  const rows = useMemo(() => rowsOf(tree, search, folded), [tree, search, folded]);
  const { list, first, end } = useRowsInView(rows.length);
  const span = useSiteSpan();
  const toggle = (id: string) =>
    setFolded(new Set(folded.has(id) ? [...folded].filter((each) => each !== id) : [...folded, id]));

  return (
    <Card
      title={t("Zones")}
      text={t("Inside now, against capacity, and today’s trend.")}
      actions={tree.size > 8 && <SearchBox label={t("Find a zone")} value={search} onChange={setSearch} />}
    >
      {rows.length === 0 && <p class="quiet">{t("Nothing matches.")}</p>}
      <ul
        ref={list}
        class={site.live.stale.value ? "zones stale" : "zones"}
        style={{ "--rows": rows.length }}
      >
        {rows.slice(first, end).map((node, index) => (
          <li
            key={node.id}
            style={{ "--row": first + index, "--depth": Math.min(node.depth, 5) }}
            aria-level={node.depth + 1}
            aria-posinset={first + index + 1}
            aria-setsize={rows.length}
          >
            {node.children.length > 0 && !search && (
              <button
                class="icon-button fold"
                aria-expanded={!folded.has(node.id)}
                aria-label={t("Zones in {zone}", { zone: node.name })}
                onClick={() => toggle(node.id)}
              >
                <ChevronRight />
              </button>
            )}
            <a href={site.href("zone", { zone: node.id })}>
              <NameAndCount node={node} />
              <Trend
                siteId={site.id}
                settings={site.settings}
                day={site.today}
                zoneId={node.id}
                span={span}
              />
            </a>
          </li>
        ))}
      </ul>
    </Card>
  );
}
