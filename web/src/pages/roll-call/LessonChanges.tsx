import { CalendarClock, CalendarX, Eraser, Undo2 } from "lucide-preact";
import { useState } from "preact/hooks";
import { change } from "../../api/client";
import type { Lesson, Schemas } from "../../api/types";
import { t } from "../../i18n/translate";
import { queueMarks, sendMarks } from "../../offline/marks";
import { useSite } from "../../site/hooks";
import { clockOf, minuteOfDay } from "../../time/days";
import { Dialog, FormDialog } from "../../ui/Dialog";
import { Input } from "../../ui/fields";
import { Form, type Values } from "../../ui/Form";
import { attempt } from "../../ui/toasts";
import { ZoneSelect } from "../../ui/ZoneSelect";
import { clockIn, dayOf, idOf, lessonPath } from "./lessons";
import type { Register } from "./withMarks";

/** A new start takes the end along, so that the lesson keeps its length. */
function Hours({ lesson }: { lesson: Lesson }) {
  const [end, setEnd] = useState(clockIn(lesson.to));
  const minutes = (Date.parse(lesson.to) - Date.parse(lesson.from)) / 60_000;
  return (
    <div class="pair">
      <Input
        label={t("Starts")}
        name="start"
        type="time"
        required
        initial={clockIn(lesson.from)}
        onInput={({ currentTarget: { value } }) => value && setEnd(clockOf(minuteOfDay(value) + minutes))}
      />
      <Input
        label={t("Ends")}
        name="end"
        type="time"
        required
        follows={end}
        onInput={(event) => setEnd(event.currentTarget.value)}
      />
    </div>
  );
}

/** The buttons that change a whole lesson, and their dialogs. */
export function LessonChanges({ register: { lesson, people } }: { register: Register }) {
  const site = useSite();
  const [dialog, setDialog] = useState<"move" | "cancel" | "withdraw">();
  const close = () => setDialog(undefined);
  const isCancelled = lesson.status === "cancelled";
  const marked = people.filter((person) => person.mark);

  // The marks go first, since the changed lesson might refuse them.
  const save = async (method: "PUT" | "DELETE", body?: Schemas["LessonChange"]) => {
    await sendMarks();
    await change(method, site.url(lessonPath(lesson)), body);
  };
  const move = (values: Values) => {
    const [date, start, end, zone_id] = ["date", "start", "end", "zone"].map((name) => values.text(name)!);
    return save("PUT", { date, start, end, zone_id });
  };
  const withdraw = () =>
    queueMarks(
      site.id,
      marked.map(({ person_id }) => ({ ...idOf(lesson), person_id, status: null })),
    );

  return (
    <>
      {!isCancelled && (
        <>
          <button class="button" onClick={() => setDialog("move")}>
            <CalendarClock />
            {t("Move the lesson")}
          </button>
          <button class="button" onClick={() => setDialog("cancel")}>
            <CalendarX />
            {t("Cancel the lesson")}
          </button>
        </>
      )}
      {(isCancelled || lesson.moved) && (
        <button class="button" onClick={() => attempt(save("DELETE"))}>
          <Undo2 />
          {t("Restore the lesson")}
        </button>
      )}
      {marked.length > 0 && (
        <button class="button" onClick={() => setDialog("withdraw")}>
          <Eraser />
          {t("Withdraw all marks")}
        </button>
      )}
      {dialog === "move" && (
        <FormDialog
          title={t("Move the lesson")}
          text={t("Only this lesson moves. It keeps its marks.")}
          submit={t("Save")}
          onSubmit={move}
          onClose={close}
        >
          <Input label={t("Day")} name="date" type="date" required initial={dayOf(lesson)} />
          <Hours lesson={lesson} />
          <ZoneSelect label={t("Zone")} name="zone" initial={lesson.zone_id ?? undefined} />
        </FormDialog>
      )}
      {/* A FormDialog's own "Cancel" would be mistaken for the lesson's. */}
      {dialog === "cancel" && (
        <Dialog
          title={t("Cancel the lesson")}
          text={t("It will count in nobody’s attendance. You can restore it, with its marks.")}
          onClose={close}
        >
          <Form
            submit={t("Cancel the lesson")}
            danger
            onSubmit={() => save("PUT", { cancelled: true }).then(close)}
          />
        </Dialog>
      )}
      {dialog === "withdraw" && (
        <FormDialog
          title={t("Withdraw all marks")}
          text={t("Their codes and notes go with them. Swipes, scans and excuses count again.")}
          submit={t("Withdraw {n} mark|Withdraw {n} marks", { n: marked.length })}
          danger
          onSubmit={withdraw}
          onClose={close}
        />
      )}
    </>
  );
}
