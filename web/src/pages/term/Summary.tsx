import type { ComponentChildren } from "preact";
import { number, t } from "../../i18n/translate";
import { Figure } from "../../ui/layout";
import type { Totals } from "./lines";
import { rateText, sumOf, type Sums } from "./sums";

export function Summary({ sums, note, children }: { sums: Sums; note: string; children: ComponentChildren }) {
  return (
    <div class="headline term-summary">
      <Figure kind="hero" label={t("Attendance")} value={rateText(sums)} note={note} />
      {children}
    </div>
  );
}

interface Props {
  classes: Totals["classes"];
  threshold: number;
  /** How many pupils are under the threshold, and how many there are, once that is known. */
  under?: number;
  pupils?: number;
}

/** The figures of some classes together. */
export function ClassesSummary({ classes, threshold, under, pupils }: Props) {
  const lessons = classes.reduce((sum, slot) => sum + slot.lessons, 0);
  const notTaken = classes.reduce((sum, slot) => sum + slot.lessons_not_taken, 0);
  return (
    <Summary
      sums={sumOf(classes)}
      note={t("in {n} lesson that was taken|in {n} lessons that were taken", { n: lessons - notTaken })}
    >
      <Figure
        label={t("Pupils under {n}%", { n: threshold })}
        value={number(under)}
        note={pupils === undefined ? undefined : t("of {n} pupil|of {n} pupils", { n: pupils })}
      />
      <Figure
        label={t("Registers not taken")}
        value={number(notTaken)}
        note={t("of {n} lesson|of {n} lessons", { n: lessons })}
      />
    </Summary>
  );
}
