import { may } from "../../access/rights";
import { param } from "../../app/router";
import { useSite } from "../../site/hooks";
import { isDay } from "../../time/days";
import { useLastChoice } from "./lastChoice";
import { LessonList } from "./LessonList";
import { RefusedMarks } from "./RefusedMarks";
import { RegisterView } from "./RegisterView";
import { WindowAttendance } from "./WindowAttendance";

export function RollCallPage() {
  const site = useSite();
  useLastChoice(site);
  const id = { class: param("class"), date: param("date") };
  // A teacher's settings have only their own classes.
  const hasNoTimetable = may("people") && Object.keys(site.settings.classes).length === 0;
  return (
    <>
      <RefusedMarks />
      {id.class && isDay(id.date) ? (
        <RegisterView id={id} />
      ) : hasNoTimetable ? (
        <WindowAttendance />
      ) : (
        <LessonList />
      )}
    </>
  );
}
