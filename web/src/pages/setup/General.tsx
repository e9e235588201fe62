import { useState } from "preact/hooks";
import { change } from "../../api/client";
import { ALL_SITES } from "../../app/router";
import { t } from "../../i18n/translate";
import { keep } from "../../offline/storage";
import { useSite } from "../../site/hooks";
import { FormDialog } from "../../ui/Dialog";
import { Advanced, Check, DurationField, Input, Select, TextArea, timeZoneOptions } from "../../ui/fields";
import { Form, type Values } from "../../ui/Form";
import { Card } from "../../ui/layout";
import { toast } from "../../ui/toasts";
import { changesIn, differences } from "./changes";
import { Presets } from "./Presets";
import { HoursField, hoursIn, ResetField, resetIn } from "./rules";

const EXAMPLE_DATES = "2026-12-25, 2027-02-15..2027-02-19";
const EXAMPLE_ORIGINS = "https://app.example.com, https://*.example.com";

const fieldsOf = (values: Values) => ({
  name: values.text("name"),
  timezone: values.text("timezone"),
  periods: (values.text("periods") ?? "")
    .replaceAll("：", ":")
    .split(/[\s,;，、]+/)
    .filter(Boolean)
    .map((time) => time.padStart(5, "0")),
  max_stay: values.duration("max_stay"),
  carry_over: values.flag("carry_over"),
  reset: resetIn(values),
  hours: hoursIn(values),
  closed: (values.text("closed") ?? "")
    .replace(/\s*\.\.\s*/g, "..")
    .split(/[\s,;，；、]+/)
    .filter(Boolean),
  reject_unknown_cards: values.flag("reject_unknown_cards"),
  allowed_origins: (values.text("allowed_origins") ?? "")
    .normalize("NFKC")
    .split(/[\s,;、]+/)
    .filter(Boolean),
});

function DeleteSite() {
  const site = useSite();
  const [asking, setAsking] = useState(false);
  const remove = async (values: Values) => {
    if (values.text("name") !== site.name) throw new Error(t("That is not the site’s name."));
    await change("DELETE", site.url(""));
    for (const kind of ["settings", "standby", "musters"]) keep(`${kind}:${site.id}`, undefined);
    location.hash = ALL_SITES;
  };
  return (
    <div>
      <button class="button" onClick={() => setAsking(true)}>
        {t("Delete this site")}
      </button>
      {asking && (
        <FormDialog
          title={t("Delete this site")}
          text={t("All its events, people and settings go for good.")}
          submit={t("Delete")}
          danger
          onSubmit={remove}
          onClose={() => setAsking(false)}
        >
          <Input label={t("Type “{name}” to confirm", { name: site.name })} name="name" required />
        </FormDialog>
      )}
    </div>
  );
}

export function General() {
  const site = useSite();
  const { settings } = site;
  const save = async (values: Values) => {
    const stored = await site.reread();
    const { periods } = fieldsOf(values);
    const { added, removed } = differences(fieldsOf(values.before).periods, periods);
    // If two people move the same time, keeping both of their times would make a period that neither wants.
    const clash = added.length > 0 && removed.some((time) => !stored.periods.includes(time));
    await site.patch({ ...changesIn(values, fieldsOf, stored), ...(clash && { periods }) });
    toast({ text: t("Saved.") });
  };
  return (
    <div class="columns">
      <Card title={t("This site")} text={t("Changes count from the start of the current period.")}>
        <Form source={settings} submit={t("Save")} onSubmit={save}>
          <Input label={t("Name")} name="name" initial={settings.name} maxLength={80} />
          <Select
            label={t("Time zone")}
            name="timezone"
            initial={settings.timezone}
            options={timeZoneOptions()}
          />
          <Input
            label={t("A new period starts at")}
            name="periods"
            initial={settings.periods.join(", ")}
            required
            hint={t("Choose an hour when the place is empty. For shifts, list several: 06:00, 14:00, 22:00.")}
          />
          <DurationField
            label={t("Longest stay")}
            name="max_stay"
            initial={settings.max_stay}
            required
            hint={t("Someone whose exit is missed drops out of the count after {n} times this.", {
              n: settings.safety_factor,
            })}
          />
          <HoursField initial={settings.hours} />
          <TextArea
            label={t("Closed dates")}
            name="closed"
            rows={2}
            initial={settings.closed?.join(", ")}
            hint={t(
              "Dates or ranges, such as {example}. They are left out of typical days and forecasts, and a silent counter is then no outage.",
              { example: EXAMPLE_DATES },
            )}
          />
          <Advanced>
            <ResetField initial={settings.reset} />
            <Check
              label={t("People stay signed in when a new period starts")}
              name="carry_over"
              initial={settings.carry_over}
            />
            <Check
              label={t("Reject cards that belong to nobody")}
              name="reject_unknown_cards"
              initial={settings.reject_unknown_cards}
            />
            <TextArea
              label={t("Websites that may show who is online")}
              name="allowed_origins"
              rows={2}
              initial={settings.allowed_origins?.join("\n")}
              hint={t(
                "Such as {example}, or * for any. Their visitors then count in any zone whose count is public.",
                { example: EXAMPLE_ORIGINS },
              )}
            />
          </Advanced>
        </Form>
      </Card>
      <div class="stack">
        <Presets />
        {site.id !== "default" && <DeleteSite />}
      </div>
    </div>
  );
}
