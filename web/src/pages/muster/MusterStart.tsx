import { useState } from "preact/hooks";
import type { MusterSummary } from "../../api/types";
import { t } from "../../i18n/translate";
import { usePaged, useSite } from "../../site/hooks";
import { now } from "../../time/clock";
import { Form } from "../../ui/Form";
import { Card, PageHead, Row } from "../../ui/layout";
import { List, Notice } from "../../ui/states";
import { ZoneSelect } from "../../ui/ZoneSelect";
import { CURRENT_MS, isOver, useDesk } from "./desk";
import { lastListOf, useStandbyList } from "./useStandbyList";

function Expected({ zoneId }: { zoneId: string }) {
  const site = useSite();
  if (site.live.link.value !== "lost") {
    const count = site.occupancy(zoneId)?.count;
    return (
      <p class="lead">
        {count === undefined ? "…" : t("{n} person is inside now.|{n} people are inside now.", { n: count })}
      </p>
    );
  }
  const list = lastListOf(site, zoneId);
  return (
    <p class="lead">
      {list
        ? t(
            "This device has the list of {time}, with {n} name.|This device has the list of {time}, with {n} names.",
            { time: site.when(list.started_at), n: list.people.length },
          )
        : t("This device has no list to start from.")}
    </p>
  );
}

export function MusterStart({ problem }: { problem?: string }) {
  const site = useSite();
  const desk = useDesk();
  const [zoneId, setZoneId] = useState("");
  const stored = usePaged<MusterSummary>("musters", {}, 3000, 10);
  useStandbyList("live");

  const isCurrent = (muster: MusterSummary) =>
    !muster.ended_at && now() - Date.parse(muster.started_at) < CURRENT_MS;
  const held = desk.copies.filter(
    (copy) =>
      !isOver(copy) &&
      (copy.list.id === null ||
        isCurrent(stored.data?.find((each) => each.id === copy.list.id) ?? copy.list)),
  );
  const known = new Set(desk.copies.map((copy) => copy.list.id));
  const open = [
    ...held,
    ...(stored.data ?? [])
      .filter((each) => isCurrent(each) && !known.has(each.id))
      .map((list) => ({ key: String(list.id), list })),
  ];
  const start = async () => {
    location.hash = site.href("muster", { id: await desk.start(zoneId, lastListOf(site, zoneId)) });
  };

  return (
    <>
      <PageHead
        title={t("Muster")}
        text={t("In an emergency or a drill, account for everyone who was inside.")}
      />
      {problem && <Notice tone="bad">{problem}</Notice>}
      {open.map(({ key, list }) => (
        <Notice
          key={key}
          tone="warn"
          action={
            <a class="button primary" href={site.href("muster", { id: key })}>
              {t("Join")}
            </a>
          }
        >
          {t("{zone}: a muster has been going since {time}.", {
            zone: site.zoneName(list.zone_id),
            time: site.when(list.started_at),
          })}
        </Notice>
      ))}
      <div class="columns">
        <Card
          title={t("Start a muster")}
          text={t(
            "This freezes the list of everyone inside. Other wardens see the same list on their phones.",
          )}
        >
          <div class="muster-start">
            <Form submit={t("Start the muster")} danger onSubmit={start}>
              <ZoneSelect label={t("Zone")} none={t("Whole site")} value={zoneId} onChange={setZoneId} />
              <Expected zoneId={zoneId} />
            </Form>
          </div>
        </Card>
        <Card title={t("Earlier musters")}>
          <List
            of={{ ...stored, data: stored.data?.filter((each) => !isCurrent(each)) }}
            empty={t("None yet.")}
          >
            {(muster) => (
              <Row
                key={muster.id}
                title={<a href={site.href("muster", { id: muster.id })}>{site.when(muster.started_at)}</a>}
                detail={site.zoneName(muster.zone_id)}
              />
            )}
          </List>
        </Card>
      </div>
    </>
  );
}
