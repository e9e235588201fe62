import { explain, Refusal } from "../../api/client";
import { nameOf, shortDay } from "../../i18n/formats";
import { t } from "../../i18n/translate";
import { dismissRefusedMarks, refusedMarks, type RefusedMark } from "../../offline/marks";
import { useSite } from "../../site/hooks";
import { joined } from "../../ui/layout";
import { Notice } from "../../ui/states";
import { idOf } from "./lessons";
import { keptRegister } from "./registers";
import { STATUSES } from "./statuses";

const SHOWN = 5;

function Refused({ mark, refusal }: Omit<RefusedMark, "key">) {
  const site = useSite();
  const person = keptRegister(site, mark)?.people.find(({ person_id }) => person_id === mark.person_id);
  return (
    <li>
      <a href={site.href("roll-call", idOf(mark))}>
        {joined(site.settings.classes[mark.class]?.name ?? mark.class, shortDay(mark.date))}
      </a>
      {" · "}
      {joined(
        mark.all ? t("Everyone") : person ? nameOf(person) : mark.person_id,
        mark.status ? t(STATUSES[mark.status][0]) : t("Withdraw the mark"),
        mark.code,
        mark.note,
      )}
      <span class="small">{explain(new Refusal(refusal.status, refusal.code, refusal.message))}</span>
    </li>
  );
}

/** The marks that the server would not take, perhaps long after they were made. */
export function RefusedMarks() {
  const site = useSite();
  const own = refusedMarks.value.filter(({ siteId }) => siteId === site.id);
  if (!own.length) return null;
  const shown = own.slice(0, SHOWN);
  return (
    <Notice
      tone="bad"
      action={
        <button class="button" onClick={() => dismissRefusedMarks(shown)}>
          {own.length > SHOWN ? t("Next ones") : t("Got it")}
        </button>
      }
    >
      <strong>{t("{n} mark was not saved.|{n} marks were not saved.", { n: own.length })}</strong>
      <ul class="refused-marks">
        {shown.map(({ key, ...refused }) => (
          <Refused key={key} {...refused} />
        ))}
      </ul>
    </Notice>
  );
}
