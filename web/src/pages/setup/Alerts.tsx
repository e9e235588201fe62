import type { AlertKind } from "../../api/types";
import { t, type Message } from "../../i18n/translate";
import { useSite } from "../../site/hooks";
import { Check, Input } from "../../ui/fields";
import { Form, type Values } from "../../ui/Form";
import { Card } from "../../ui/layout";
import { toast } from "../../ui/toasts";
import { changesIn } from "./changes";

const KINDS: [kind: AlertKind, when: Message][] = [
  ["over_capacity", "A zone is over capacity"],
  ["correction_differs", "A correction is far from the count"],
  ["reconciliation_differs", "A recount is far from the live count"],
  ["device_silent", "A device goes silent"],
  ["counter_silent", "A counter sees nobody when it is always busy"],
  ["counter_unbalanced", "A counter’s balance of entries and exits changes"],
  ["source_down", "A source is down"],
  ["reject_burst", "Many events are being rejected"],
];

const fieldsOf = (values: Values) => ({
  difference_percent: values.number("difference_percent"),
  capacity_clear_percent: values.number("capacity_clear_percent"),
  rejects_per_minute: values.number("rejects_per_minute"),
  ignore: KINDS.flatMap(([kind]) => (values.flag(kind) ? [] : kind)),
});

export function Alerts() {
  const site = useSite();
  const { alerts = {} } = site.settings;
  const save = async (values: Values) => {
    await site.patch({ alerts: changesIn(values, fieldsOf, (await site.reread()).alerts) });
    toast({ text: t("Saved.") });
  };
  return (
    <Card
      title={t("Alerts")}
      text={t("Staff see open alerts on every page, and the server’s webhooks get them.")}
    >
      <Form source={alerts} submit={t("Save")} onSubmit={save}>
        <div class="columns">
          <fieldset>
            <legend>{t("Raise an alert when")}</legend>
            {KINDS.map(([kind, when]) => (
              <Check key={kind} label={t(when)} name={kind} initial={!alerts.ignore?.includes(kind)} />
            ))}
          </fieldset>
          <div class="form">
            <Input
              label={t("Difference allowed, in %")}
              name="difference_percent"
              type="number"
              min={0}
              max={100}
              step="any"
              placeholder="1"
              initial={alerts.difference_percent}
              hint={t("How far a correction or a recount may be from the count.")}
            />
            <Input
              label={t("Over capacity ends at, in %")}
              name="capacity_clear_percent"
              type="number"
              min={0}
              max={100}
              step="any"
              placeholder="90"
              initial={alerts.capacity_clear_percent}
              hint={t("The alert stays until the zone is down to this share of its capacity.")}
            />
            <Input
              label={t("“Many” rejected events, per minute")}
              name="rejects_per_minute"
              type="number"
              min={1}
              max={10_000}
              placeholder="100"
              initial={alerts.rejects_per_minute}
            />
          </div>
        </div>
      </Form>
    </Card>
  );
}
