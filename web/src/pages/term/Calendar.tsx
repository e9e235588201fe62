import { Check, Clock, FileText, LogOut, Minus, X, type LucideIcon } from "lucide-preact";
import { longDay, shortDay, weekdayName } from "../../i18n/formats";
import { t } from "../../i18n/translate";
import { useSite } from "../../site/hooks";
import { addDays, weekdayOf } from "../../time/days";
import { joined, type Tone } from "../../ui/layout";
import { groupedBy, STATUS_NAMES, STATUSES, type Status } from "./sums";

/** One pupil at one lesson. */
export interface Visit {
  classId: string;
  /** The lesson's date in the timetable, which names it even if it was moved. */
  date: string;
  from: string;
  subject: string;
  status: Status;
}

const LOOKS: Record<Status, [LucideIcon, Tone]> = {
  present: [Check, "good"],
  late: [Clock, "warn"],
  left_early: [LogOut, "warn"],
  absent: [X, "bad"],
  excused: [FileText, "info"],
  not_taken: [Minus, "plain"],
};

function Chip({ visit: { classId, date, from, subject, status } }: { visit: Visit }) {
  const site = useSite();
  const [Icon, tone] = LOOKS[status];
  const label = joined(subject, `${longDay(from)} ${from.slice(11, 16)}`, t(STATUS_NAMES[status]));
  return (
    <a
      class={`chip ${tone}`}
      href={site.href("roll-call", { class: classId, date })}
      aria-label={label}
      title={label}
    >
      <Icon />
      <span class="clip">{subject}</span>
    </a>
  );
}

function Legend() {
  return (
    <ul class="chip-legend">
      {STATUSES.map((status) => {
        const [Icon, tone] = LOOKS[status];
        return (
          <li key={status}>
            <span class={`chip ${tone}`}>
              <Icon />
            </span>
            {t(STATUS_NAMES[status])}
          </li>
        );
      })}
    </ul>
  );
}

/** A row for each week that has a lesson. `visits` are in order of time. */
export function Calendar({ visits }: { visits: Visit[] }) {
  const byDay = groupedBy(visits, (visit) => visit.from.slice(0, 10));
  const days = [...byDay.keys()];
  const mondays = [...new Set(days.map((day) => addDays(day, -weekdayOf(day))))];
  const weekdays = [...new Set([0, 1, 2, 3, 4, ...days.map(weekdayOf)])].sort();
  return (
    <>
      <Legend />
      <table class="calendar">
        <thead>
          <tr>
            {weekdays.map((weekday) => (
              <th key={weekday} scope="col">
                {weekdayName(weekday)}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {mondays.map((monday) => (
            <tr key={monday}>
              {weekdays
                .map((weekday) => addDays(monday, weekday))
                .map((day) => (
                  <td key={day}>
                    <time dateTime={day}>{shortDay(day)}</time>
                    <div class="chips">
                      {byDay.get(day)?.map((visit) => (
                        <Chip key={`${visit.classId} ${visit.date}`} visit={visit} />
                      ))}
                    </div>
                  </td>
                ))}
            </tr>
          ))}
        </tbody>
      </table>
    </>
  );
}
