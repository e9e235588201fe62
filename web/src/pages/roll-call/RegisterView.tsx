import { ArrowLeft, ChevronLeft, ChevronRight, Download, Printer, QrCode } from "lucide-preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { downloadCsv } from "../../api/download";
import type { Lesson } from "../../api/types";
import { route, setParams } from "../../app/router";
import { longDay } from "../../i18n/formats";
import { t } from "../../i18n/translate";
import { sendMarks } from "../../offline/marks";
import { useSite } from "../../site/hooks";
import { now } from "../../time/clock";
import { joined, PageHead } from "../../ui/layout";
import { Notice, Waiting } from "../../ui/states";
import { attempt, toast } from "../../ui/toasts";
import { rememberChoice } from "./lastChoice";
import { LessonChanges } from "./LessonChanges";
import {
  dateToday,
  dayOf,
  hoursOf,
  idOf,
  isOpenForCheckIn,
  neighbourOf,
  titleOf,
  type LessonId,
} from "./lessons";
import { Marking } from "./Marking";
import { useRegister } from "./registers";

const COME_BACK_MS = 30 * 60_000;

/** The page comes back to a lesson until its end, so that the next lesson's ticks do not land in it. */
function useComeBack(lesson: Lesson | undefined) {
  const site = useSite();
  const { params } = route.value;
  const end = lesson && dayOf(lesson) === dateToday(site) ? Date.parse(lesson.to) : 0;
  useEffect(() => {
    rememberChoice(site, { params, until: end > now() ? end : now() + COME_BACK_MS });
  }, [site, params, end]);
}

function Steps({ lesson }: { lesson: Lesson }) {
  const site = useSite();
  const [isBusy, setBusy] = useState(false);
  const go = async (step: -1 | 1) => {
    if (isBusy) return;
    const from = route.peek();
    setBusy(true);
    const other = await neighbourOf(site, lesson, step).finally(() => setBusy(false));
    if (route.peek() !== from) return;
    if (other) setParams(idOf(other));
    else
      toast({ text: step < 0 ? t("The class has no earlier lesson.") : t("The class has no later lesson.") });
  };
  const button = (step: -1 | 1, label: string) => (
    <button class="icon-button" title={label} aria-label={label} onClick={() => attempt(go(step))}>
      {step < 0 ? <ChevronLeft /> : <ChevronRight />}
    </button>
  );
  return (
    <div class="day-picker">
      {button(-1, t("Previous lesson"))}
      {button(1, t("Next lesson"))}
    </div>
  );
}

/** One lesson: when and where it is, its register, and what can be done with it. */
export function RegisterView({ id }: { id: LessonId }) {
  const site = useSite();
  const { data, error } = useRegister(id);
  useComeBack(data?.lesson);
  // While another lesson loads, the steps stay, and so keep the keyboard's focus.
  const last = useRef<Lesson>();
  const lesson = (last.current = data?.lesson ?? last.current);

  const day = data ? dayOf(data.lesson) : id.date;
  const list = { ...route.value.params, class: "", date: "", day: day === dateToday(site) ? "" : day };
  const download = async () => {
    await sendMarks();
    await downloadCsv(site.url("attendance", id), `roll-call-${id.class}-${id.date}`);
  };
  return (
    <>
      <div class="actions register-top">
        <a class="button" href={site.href("roll-call", list)}>
          <ArrowLeft />
          <span>{t("All lessons")}</span>
        </a>
        {data && isOpenForCheckIn(site, data.lesson) && (
          <a class="button" href={site.href("code", route.value.params)}>
            <QrCode />
            {t("Show the code")}
          </a>
        )}
        {lesson && <Steps lesson={lesson} />}
      </div>
      {!data || !lesson ? (
        <>
          <PageHead title={t("Roll call")} />
          <Waiting error={error} />
        </>
      ) : (
        <>
          <PageHead
            title={titleOf(lesson)}
            text={joined(
              longDay(day, day.slice(0, 4) !== dateToday(site).slice(0, 4)),
              hoursOf(lesson),
              site.zoneName(lesson.zone_id),
              lesson.teacher,
              lesson.moved && t("Moved"),
            )}
          />
          {lesson.status === "cancelled" ? (
            <Notice tone="info">{t("This lesson is cancelled.")}</Notice>
          ) : (
            <Marking key={`${id.date} ${id.class}`} register={data} />
          )}
          <div class="actions register-foot">
            {lesson.status !== "cancelled" && (
              <>
                <button class="button" onClick={() => attempt(download())}>
                  <Download />
                  {t("Export")}
                </button>
                <button class="button" onClick={() => print()}>
                  <Printer />
                  {t("Print")}
                </button>
              </>
            )}
            <LessonChanges register={data} />
          </div>
        </>
      )}
    </>
  );
}
