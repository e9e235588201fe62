// The settings that both the site and a zone have. A zone that lacks one has that of the zone above, or the site's.

import type { Settings } from "../../api/types";
import { t } from "../../i18n/translate";
import { Input, Select, type Option } from "../../ui/fields";
import type { Values } from "../../ui/Form";

const EXAMPLE_HOURS = "mon-fri 08:00-18:00; sat 10:00-14:00";

export function HoursField({ initial, ofZone }: { initial?: string; ofZone?: boolean }) {
  return (
    <Input
      label={t("Opening hours")}
      name="hours"
      // A settings file may have a rule on each line, which a field of one line would run together.
      initial={initial?.trim().replace(/[\s;]*\n\s*/g, "; ")}
      autocapitalize="none"
      spellcheck={false}
      hint={t(
        ofZone
          ? "Such as {example}. Left empty, they are those of the zone above, or the site’s."
          : "Such as {example}. Leave it empty if the site is always open.",
        { example: EXAMPLE_HOURS },
      )}
    />
  );
}

/** A Chinese keyboard's wide punctuation becomes the plain kind. */
export function hoursIn(values: Values): string | null {
  return values.text("hours")?.normalize("NFKC") ?? null;
}

export function ResetField({ initial, ofZone }: { initial?: Settings["reset"]; ofZone?: boolean }) {
  const options: Option[] = [
    ["auto", t("Estimated (recommended)")],
    ["true", t("Plain sums, from 0 in each period")],
    ["false", t("Plain sums, never set back")],
  ];
  return (
    <Select
      label={t("Counts from door counters")}
      name="reset"
      initial={initial?.toString()}
      options={ofZone ? [["", t("As in the zone above, or the site")], ...options] : options}
      hint={t(
        "An estimate makes up for what counters miss, and settles when a zone is emptiest. Plain sums are entries less exits.",
      )}
    />
  );
}

export function resetIn(values: Values): Settings["reset"] | null {
  const text = values.text("reset");
  return text === null || text === "auto" ? text : text === "true";
}
