import { json } from "../../api/client";
import type { Device, Schemas, Source, Tallies } from "../../api/types";
import { useLoad } from "../../api/useLoad";
import { byText, duration } from "../../i18n/formats";
import { t, type Message } from "../../i18n/translate";
import { usePaged, useSite } from "../../site/hooks";
import { Badge, Card, joined, Row, type Tone } from "../../ui/layout";
import { List, ServerText } from "../../ui/states";
import { describeFault, faultsIn, useEstimates, type CounterFault } from "./counters";

const REFRESH_MS = 4000;
/** Less is the time that a message takes, or changes no figure. */
const NOTABLE_SKEW_SECONDS = 60;

const STATES: Record<Source["state"], [Message, Tone]> = {
  connecting: ["Connecting", "plain"],
  running: ["Working", "good"],
  waiting: ["Waiting", "warn"],
  retrying: ["Trying again", "bad"],
  standby: ["Standing by", "plain"],
};

function sums({ accepted, duplicates, rejected }: Tallies): string {
  return joined(
    t("{n} counted", { n: accepted }),
    duplicates > 0 && t("{n} repeated", { n: duplicates }),
    rejected > 0 && t("{n} rejected", { n: rejected }),
  );
}

function CountersInDoubt({ faults }: { faults: CounterFault[] }) {
  const site = useSite();
  return (
    <Card
      title={t("Counters in doubt")}
      text={t(
        "Check that each is powered, and that nothing blocks it. On a holiday, add the date to the site’s closed dates.",
      )}
    >
      <List of={{ data: faults }} first={10} empty="">
        {(fault) => (
          <Row
            key={JSON.stringify(fault)}
            title={<a href={site.href("why", { zone: fault.zoneId })}>{describeFault(fault, site)}</a>}
            detail={site.zoneName(fault.zoneId)}
          />
        )}
      </List>
    </Card>
  );
}

function DeviceState({ device, fault }: { device: Device; fault?: CounterFault }) {
  const skew = device.clock_skew ?? 0;
  if (device.silent) return <Badge tone="bad">{t("Silent")}</Badge>;
  if (fault) return <Badge tone="warn">{fault.kind === "silent" ? t("Sees nobody") : t("Unbalanced")}</Badge>;
  // Events from a file are counted, and are no sign of life.
  if (!device.last_contact)
    return <Badge tone="plain">{device.accepted ? t("Only in past logs") : t("Never heard")}</Badge>;
  if (Math.abs(skew) < NOTABLE_SKEW_SECONDS) return <Badge tone="good">{t("Working")}</Badge>;
  return (
    <Badge tone="warn">
      {t(skew > 0 ? "Clock {time} ahead" : "Clock {time} behind", { time: duration(Math.abs(skew)) })}
    </Badge>
  );
}

export function Health() {
  const site = useSite();
  const devices = usePaged("devices", {}, REFRESH_MS, 1000);
  const { data, error } = useLoad("sources", () => json<Schemas["Sources"]>("v1/sources"), {
    every: REFRESH_MS,
  });
  const faults = useEstimates("").flatMap(faultsIn);
  const heard = (time: string | null) => time && t("last heard {time}", { time: site.when(time) });
  return (
    <>
      {faults.length > 0 && <CountersInDoubt faults={faults} />}
      <Card title={t("Devices")}>
        <List
          of={{
            ...devices,
            data:
              devices.data &&
              [...devices.data]
                .sort(byText((device) => device.name ?? device.device_id))
                .sort((one, other) => +other.silent - +one.silent),
          }}
          first={50}
          empty={t("No device has sent anything yet.")}
        >
          {(device) => (
            <Row
              key={device.device_id}
              title={
                <a href={site.href("why", { by: "device", q: device.device_id })}>
                  {device.name ?? device.device_id}
                </a>
              }
              detail={joined(
                device.zone_id && site.zoneName(device.zone_id),
                heard(device.last_contact),
                sums(device),
              )}
            >
              <DeviceState
                device={device}
                fault={faults.find((fault) => fault.deviceId === device.device_id)}
              />
            </Row>
          )}
        </List>
      </Card>
      <Card title={t("Sources")} text={t("The message brokers that the server reads events from.")}>
        <List
          of={{ data: data?.sources.filter((source) => source.site_id === site.id), error }}
          empty={t("This site has none.")}
        >
          {(source) => (
            <Row
              key={source.name}
              title={source.name}
              detail={
                <>
                  <ServerText text={source.error} />
                  {source.warning && <p class="strong">{t("Messages from this broker can be lost.")}</p>}
                  <ServerText text={source.warning} />
                  {joined(
                    heard(source.last_message_at),
                    sums(source),
                    !!source.lag && t("{n} still to read", { n: source.lag }),
                  )}
                </>
              }
            >
              <Badge tone={STATES[source.state][1]}>{t(STATES[source.state][0])}</Badge>
            </Row>
          )}
        </List>
      </Card>
    </>
  );
}
