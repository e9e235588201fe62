import { useMemo } from "preact/hooks";
import { language } from "../../app/preferences";
import { param } from "../../app/router";
import { t } from "../../i18n/translate";
import { useSite } from "../../site/hooks";
import { classLines, pupilLines, type Totals } from "./lines";
import { viewHref, type TermQuery } from "./query";
import { RateCard } from "./RateCard";
import { ClassesSummary } from "./Summary";
import { isUnder } from "./sums";

/** All classes, all pupils, or the pupils under the threshold. */
export function Overview({ totals, query }: { totals: Totals; query: TermQuery }) {
  const site = useSite();
  const { threshold } = query;
  // eslint-disable-next-line react-hooks/exhaustive-deps -- The lines have translated text.
  const classes = useMemo(() => classLines(totals.classes), [totals, language.value]);
  const pupils = useMemo(() => pupilLines(totals.people), [totals]);
  const under = useMemo(() => pupils.filter(({ sums }) => isUnder(threshold, sums)), [pupils, threshold]);
  const empty = t("There were no lessons on these days.");
  const views = [
    { id: "classes", title: t("By class"), kind: "classes", lines: classes, empty },
    { id: "pupils", title: t("By pupil"), kind: "pupils", lines: pupils, empty },
    {
      id: "under",
      title: t("Under {n}%", { n: threshold }),
      kind: "pupils",
      lines: under,
      lowestFirst: true,
      empty: t("Nobody is under {n}%.", { n: threshold }),
    },
  ] as const;
  const { id, ...current } = views.find((view) => view.id === param("view")) ?? views[0];
  return (
    <>
      <ClassesSummary
        classes={totals.classes}
        threshold={threshold}
        under={under.length}
        pupils={pupils.length}
      />
      <nav class="tabs" aria-label={t("Term")}>
        {views.map((view) => (
          <a
            key={view.id}
            href={viewHref(site, { view: view.id, group: param("group") })}
            aria-current={view.id === id ? "page" : undefined}
          >
            {view.title}
          </a>
        ))}
      </nav>
      <RateCard key={id} query={query} {...current} />
    </>
  );
}
