import { Undo2 } from "lucide-preact";
import { useState } from "preact/hooks";
import type { Attendee, Lesson, MarkStatus } from "../../api/types";
import { t } from "../../i18n/translate";
import type { NewMark } from "../../offline/marks";
import { useSite } from "../../site/hooks";
import { Input } from "../../ui/fields";
import { Form, type Values } from "../../ui/Form";
import { clockIn, phaseOf } from "./lessons";
import { attended, STATUSES } from "./statuses";

const CHOICES: MarkStatus[] = ["present", "late", "left_early", "absent", "excused"];
// The server's limits are in bytes, of which a Chinese character takes three.
const LONGEST_CODE = 80;
const LONGEST_NOTE = 660;

interface Props {
  person: Attendee;
  lesson: Lesson;
  onMark: (mark: Pick<NewMark, "status" | "code" | "note" | "time">) => void;
}

/** Everything that a mark can say about one person. */
export function MarkForm({ person, lesson, onMark }: Props) {
  const site = useSite();
  const { mark } = person;
  const [status, setStatus] = useState(CHOICES.find((each) => each === person.status) ?? "present");

  const firstTime = () => {
    if (status === person.status) return mark?.time && clockIn(mark.time);
    return status !== "present" && phaseOf(lesson) === "running" ? clockIn(site.wallTime) : undefined;
  };
  const save = (values: Values) => {
    const [code, note, time] = ["code", "note", "time"].map((name) => values.text(name) ?? undefined);
    onMark({ status, code, note, time });
  };
  return (
    <>
      <Form submit={t("Save")} onSubmit={save}>
        <div class="mark-choices" role="radiogroup" aria-label={t("Mark as")}>
          {CHOICES.map((each) => (
            <label key={each} class={STATUSES[each][1]}>
              <input type="radio" name="status" checked={each === status} onChange={() => setStatus(each)} />
              {t(STATUSES[each][0])}
            </label>
          ))}
        </div>
        <div class="pair">
          <Input label={t("Attendance code")} name="code" initial={mark?.code} maxLength={LONGEST_CODE} />
          {attended(status) && (
            <Input
              key={status}
              label={status === "left_early" ? t("Left at") : t("Came at")}
              name="time"
              type="time"
              initial={firstTime()}
              {...(status !== "present" && { min: clockIn(lesson.from), max: clockIn(lesson.to) })}
            />
          )}
        </div>
        <Input label={t("Note")} name="note" initial={mark?.note} maxLength={LONGEST_NOTE} />
      </Form>
      {mark && (
        <button class="button" onClick={() => onMark({ status: null })}>
          <Undo2 />
          {t("Withdraw the mark")}
        </button>
      )}
    </>
  );
}
