import { useState } from "preact/hooks";
import { t } from "../../i18n/translate";
import { useSite } from "../../site/hooks";
import { Choice, Input } from "../../ui/fields";

/**
 * Whether a change holds from today or is back-dated. A form finds the day under "since". `onChange` gets the day,
 * "" for today, and undefined while the day is still to be given.
 */
export function HoldsFrom({ onChange }: { onChange?: (since: string | undefined) => void }) {
  const site = useSite();
  const [choice, setChoice] = useState("today");
  const choose = (chosen: string) => {
    setChoice(chosen);
    onChange?.(chosen === "today" ? "" : undefined);
  };
  return (
    <>
      <Choice
        label={t("The change holds")}
        value={choice}
        onChange={choose}
        options={[
          ["today", t("From today"), t("Earlier lessons stay as they were.")],
          ["earlier", t("From an earlier day"), t("It corrects the lessons since then, and their rates.")],
        ]}
      />
      {choice === "earlier" && (
        <Input
          label={t("Back-date to")}
          name="since"
          type="date"
          min="1970-01-01"
          max={site.date}
          required
          onChange={({ currentTarget }) =>
            onChange?.(currentTarget.validity.valid ? currentTarget.value : undefined)
          }
        />
      )}
    </>
  );
}
