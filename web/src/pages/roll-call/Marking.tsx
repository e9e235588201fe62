import { Check, CheckCheck, Clock, X, type LucideIcon } from "lucide-preact";
import { useState } from "preact/hooks";
import type { Attendee, MarkStatus } from "../../api/types";
import { nameOf } from "../../i18n/formats";
import { t, type Message } from "../../i18n/translate";
import { marksStuck, queueMarks, unsentMarks, type NewMark } from "../../offline/marks";
import { useSite } from "../../site/hooks";
import { idOf, isSame, phaseOf } from "./lessons";
import { MarkForm } from "./MarkForm";
import { People, Sums } from "./People";
import { PersonSheet } from "./PersonSheet";
import { isUnknown, STATUSES } from "./statuses";
import type { Register } from "./withMarks";

const ONE_TAP: [MarkStatus, LucideIcon, Message][] = [
  ["absent", X, "Mark {name} absent"],
  ["late", Clock, "Mark {name} late"],
  ["present", Check, "Mark {name} present"],
];

function State({ register: { lesson } }: { register: Register }) {
  const site = useSite();
  const n = unsentMarks.value.filter(({ siteId, mark }) => siteId === site.id && isSame(mark, lesson)).length;
  const isStuck = n > 0 && marksStuck.value;
  return (
    <p class={isStuck ? "unsent small" : "muted small"} role="status">
      {isStuck
        ? t("{n} mark waits for the server.|{n} marks wait for the server.", { n })
        : lesson.status === "upcoming"
          ? t("This lesson has not begun.")
          : lesson.status === "not_taken"
            ? t("The register is not taken.")
            : phaseOf(lesson) === "over"
              ? t("This lesson is over.")
              : t("Under way")}
    </p>
  );
}

/** The register of a lesson that is not cancelled. */
export function Marking({ register }: { register: Register }) {
  const site = useSite();
  const { lesson, people } = register;
  const [openId, setOpenId] = useState<string>();
  const open = people.find((person) => person.person_id === openId);
  const mark = (what: Omit<NewMark, "class" | "date">) => queueMarks(site.id, [{ ...idOf(lesson), ...what }]);
  const anyUnknown = people.some(isUnknown);

  // A second tap changes nothing, so a double tap is safe, and the mark keeps its note.
  const controls = (person: Attendee) =>
    person.status !== "unlisted" &&
    ONE_TAP.map(([status, Icon, label]) => (
      <button
        key={status}
        class={`icon-button ${STATUSES[status][1]}`}
        title={t(STATUSES[status][0])}
        aria-label={t(label, { name: nameOf(person) })}
        aria-pressed={person.mark?.status === status}
        onClick={() => person.mark?.status !== status && mark({ person_id: person.person_id, status })}
      >
        <Icon />
      </button>
    ));

  return (
    <div class="card register">
      <Sums people={people} />
      <div class="register-state">
        <State register={register} />
        <button
          class="button primary screen-only"
          title={t("Marks everyone who has no mark, swipe, scan or excuse.")}
          aria-disabled={!anyUnknown}
          onClick={() => anyUnknown && mark({ all: true, status: "present" })}
        >
          <CheckCheck />
          {t("All present")}
        </button>
      </div>
      <People people={people} onOpen={setOpenId} controls={controls} />
      {open && (
        <PersonSheet person={open} onClose={() => setOpenId(undefined)}>
          {open.status !== "unlisted" && (
            <MarkForm
              person={open}
              lesson={lesson}
              onMark={(what) => {
                mark({ person_id: open.person_id, ...what });
                setOpenId(undefined);
              }}
            />
          )}
        </PersonSheet>
      )}
    </div>
  );
}
