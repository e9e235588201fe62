import type { Schemas } from "../../api/types";
import { t, type Message } from "../../i18n/translate";
import { useSite } from "../../site/hooks";
import { Row } from "../../ui/layout";
import { List, Notice } from "../../ui/states";
import { DifferenceBadge, ListUpload } from "../setup/ListUpload";
import { changeText, detailOf } from "./describe";

type Change = Schemas["TimetableChange"];

const MOST_NAMED = 12;

const WARNINGS: Record<Schemas["TimetableWarning"]["code"], Message> = {
  unknown_zone: "These rooms are not among the site’s zones: {names}",
  empty_group: "Nobody on the roster is in these groups: {names}",
  no_teacher_key: "These teachers have no key yet, which you can add under Keys: {names}",
  skipped: "These are left out, wholly or in part: {names}",
};

function Warnings({ warnings }: Pick<Change, "warnings">) {
  return (
    <>
      {Object.entries(WARNINGS).map(([code, message]) => {
        const all = warnings.filter((warning) => warning.code === code);
        if (!all.length) return null;
        const named = all.slice(0, MOST_NAMED);
        const more = all.length > MOST_NAMED ? [t("and {n} more", { n: all.length - MOST_NAMED })] : [];
        return (
          <Notice key={code} tone={code === "no_teacher_key" ? "info" : "warn"}>
            {t(message, { names: [...named.map((warning) => warning.subject), ...more].join(", ") })}
            {code === "skipped" && (
              <details class="small">
                <summary>{t("Details")}</summary>
                {named.map(({ message: cause }, index) => (
                  <p key={index} lang="en">
                    {cause}
                  </p>
                ))}
              </details>
            )}
          </Notice>
        );
      })}
    </>
  );
}

function Differences({ added, changed, removed, lesson_changes, differences: listed }: Change) {
  const site = useSite();
  const total = added + changed + removed;
  return (
    <section aria-label={t("Differences")}>
      <p class="strong" role="status">
        {total
          ? t("Classes: {added} to add, {changed} to change, {removed} to remove.", {
              added,
              changed,
              removed,
            })
          : t("No class would change.")}
      </p>
      {lesson_changes > 0 && (
        <p>
          {t("The file cancels or moves {n} single lesson.|The file cancels or moves {n} single lessons.", {
            n: lesson_changes,
          })}
        </p>
      )}
      {listed.length < total && (
        <p class="muted small">{t("The first {n} classes are listed.", { n: listed.length })}</p>
      )}
      {total > 0 && (
        <List of={{ data: listed }} first={10} empty="">
          {({ class: id, before, after }) => (
            <Row
              key={id}
              title={(after ?? before)!.name ?? id}
              detail={before && after ? changeText(before, after, site) : detailOf((after ?? before)!, site)}
            >
              <DifferenceBadge before={before} after={after} />
            </Row>
          )}
        </List>
      )}
    </section>
  );
}

export function TimetableUpload() {
  return (
    <ListUpload<Change, Change>
      route="timetable"
      label={t("Upload a timetable")}
      formats={t("CSV, Excel (.xlsx) or a calendar (.ics).")}
      columns={{
        name: "Subject",
        group: "Group",
        zone_id: "Room",
        days: "Weekdays",
        start: "Starts",
        end: "Ends",
        teacher: "Teacher",
        from: "First day",
        last_day: "Last day",
      }}
      add={[t("Add to the timetable"), t("Adds and changes classes. None is removed.")]}
      replace={[t("Replace the timetable"), t("Also ends the classes that are not in the file.")]}
      outdated={t("Someone has changed the timetable meanwhile. Check the differences, and save again.")}
      submit={({ classes }) => t("Save {n} class|Save {n} classes", { n: classes })}
      done={() => t("The timetable is saved.")}
    >
      {(change) => (
        <>
          <Warnings warnings={change.warnings} />
          <Differences {...change} />
        </>
      )}
    </ListUpload>
  );
}
