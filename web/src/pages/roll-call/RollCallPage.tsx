import { Users } from "lucide-preact";
import { may } from "../../access/rights";
import { t } from "../../i18n/translate";
import { groupsOf, useRoster, useSite } from "../../site/hooks";
import { DayPicker, useDay } from "../../ui/DayPicker";
import { PageHead } from "../../ui/layout";
import { Empty, Waiting } from "../../ui/states";
import { lessonOn } from "./lesson";
import { LessonPicker } from "./LessonPicker";
import { Register } from "./Register";

export function RollCallPage() {
  const site = useSite();
  const day = useDay();
  const roster = useRoster();
  const lesson = lessonOn(site, day);
  return (
    <>
      <PageHead title={t("Roll call")}>
        <DayPicker />
      </PageHead>
      {!roster.data ? (
        <Waiting error={roster.error} />
      ) : roster.data.length === 0 ? (
        <div class="card">
          <Empty
            icon={Users}
            title={t("Who do you expect?")}
            text={t("A roll call needs a list of names. A spreadsheet will do.")}
          >
            {may("admin") && (
              <a class="button primary" href={site.href("setup", { tab: "people" })}>
                {t("Add people")}
              </a>
            )}
          </Empty>
        </div>
      ) : (
        <>
          <LessonPicker lesson={lesson} day={day} groups={groupsOf(roster.data)} />
          <Register lesson={lesson} />
        </>
      )}
    </>
  );
}
