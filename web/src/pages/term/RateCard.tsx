import { useMemo, useState } from "preact/hooks";
import { param, setParams } from "../../app/router";
import { matchesWords } from "../../i18n/formats";
import { t } from "../../i18n/translate";
import { groupsOf, useSite } from "../../site/hooks";
import { SearchBox, Select, type Option } from "../../ui/fields";
import { Card, joined } from "../../ui/layout";
import { CLASS_HEADS, PUPIL_HEADS } from "./lines";
import { OutputButtons } from "./output";
import { viewHref, type TermQuery } from "./query";
import { orderInAddress, RateTable, sorted, tableOf, type Line } from "./RateTable";

const SEARCHABLE_FROM = 9;

const KINDS = {
  pupils: { column: "Pupil", count: "{n} pupil|{n} pupils", heads: PUPIL_HEADS },
  classes: { column: "Class", count: "{n} class|{n} classes", heads: CLASS_HEADS },
} as const;

interface Props {
  title: string;
  kind: keyof typeof KINDS;
  lines: Line[];
  query: TermQuery;
  /** Whether the lowest rates come first, unless the address has another order. */
  lowestFirst?: boolean;
  /** Said if there are no lines. */
  empty: string;
}

/** A table of rates, with its search, its filter by group, and the export of what those leave. */
export function RateCard({ title, kind, lines, query, lowestFirst, empty }: Props) {
  const site = useSite();
  const [search, setSearch] = useState("");
  const { column, count, heads } = KINDS[kind];
  const { by, isRising } = orderInAddress(lowestFirst ? "rate" : "name");
  const ordered = useMemo(() => sorted(lines, { by, isRising }), [lines, by, isRising]);
  const groups = useMemo(() => groupsOf(lines), [lines]);
  const group = param("group");
  const found = ordered.filter(
    (line) => (!group || line.groups.includes(group)) && matchesWords(search, line.name, line.detail),
  );
  return (
    <Card
      title={title}
      text={joined(group, search.trim() && `“${search.trim()}”`, t(count, { n: found.length }))}
      actions={
        found.length > 0 && (
          <OutputButtons
            name={group ? `${title}-${group}` : title}
            days={query}
            table={() => tableOf(found, heads)}
          />
        )
      }
    >
      {(lines.length >= SEARCHABLE_FROM || groups.length > 1 || search || group) && (
        <div class="filters">
          <SearchBox label={t("Search")} value={search} onChange={setSearch} />
          {(groups.length > 1 || group) && (
            <Select
              label={t("Group")}
              value={group}
              onChange={(chosen) => setParams({ group: chosen })}
              options={[["", t("All groups")], ...groups.map((each): Option => [each, each])]}
            />
          )}
        </div>
      )}
      {found.length ? (
        <RateTable
          title={column}
          lines={found}
          order={{ by, isRising }}
          threshold={query.threshold}
          hrefOf={(line) => viewHref(site, line.view)}
        />
      ) : (
        <p class="quiet">{lines.length ? t("Nothing matches.") : empty}</p>
      )}
    </Card>
  );
}
