import { Smartphone, Undo2 } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { may } from "../../access/rights";
import { change } from "../../api/client";
import type { Attendee, Schemas } from "../../api/types";
import { nameOf } from "../../i18n/formats";
import { t } from "../../i18n/translate";
import { useGet, useSite } from "../../site/hooks";
import { Dialog } from "../../ui/Dialog";
import { Input } from "../../ui/fields";
import { Form, type Values } from "../../ui/Form";
import { joined } from "../../ui/layout";
import { Problem } from "../../ui/states";
import { toast } from "../../ui/toasts";
import { attended, basisOf, hasExcuse, statusOf } from "./statuses";

interface Props {
  person: Attendee;
  onClose: () => void;
  children?: ComponentChildren;
}

/** A toast would lie behind the sheet, so a failure shows under the button. */
function Removal({
  route,
  onDone,
  children,
}: {
  route: string;
  onDone: () => void;
  children: ComponentChildren;
}) {
  const site = useSite();
  const [error, setError] = useState<unknown>();
  return (
    <>
      <button class="button" onClick={() => void change("DELETE", site.url(route)).then(onDone, setError)}>
        {children}
      </button>
      <Problem error={error} />
    </>
  );
}

function Excuse({ person, onClose }: Props) {
  const site = useSite();
  const { person_id, from, to } = person;
  const excuses = useGet<Schemas["Excuses"]>("excuses", { from, to }).data?.excuses;
  const excuse = excuses?.find((each) => each.person_id === person_id);
  const add = async (values: Values) => {
    await change("POST", site.url("excuses"), {
      person_id,
      from,
      to,
      reason: values.text("reason") ?? undefined,
    });
    onClose();
  };
  if (excuse) {
    return (
      <>
        <p>
          {joined(t("Has an excuse"), `${site.when(excuse.from)}–${site.when(excuse.to)}`, excuse.reason)}
        </p>
        <Removal route={`excuses/${excuse.id}`} onDone={onClose}>
          <Undo2 />
          {t("Withdraw the excuse")}
        </Removal>
      </>
    );
  }
  if (attended(person.status) || hasExcuse(person) || person.status === "unlisted") return null;
  return (
    <details open={person.class === null}>
      <summary>{t("Add an excuse")}</summary>
      <Form submit={t("Excuse")} onSubmit={add}>
        <Input
          label={t("Reason for an excuse")}
          hint={t("Teachers see that there is an excuse, but not its reason.")}
          name="reason"
          maxLength={80}
        />
      </Form>
    </details>
  );
}

/** What is known about one person at a lesson. Its children are the means to mark them. */
export function PersonSheet({ person, onClose, children }: Props) {
  const site = useSite();
  const { person_id, mark } = person;
  const forgotten = () => {
    onClose();
    toast({ text: t("{name} can check in with another phone now.", { name: nameOf(person) }) });
  };
  return (
    <Dialog
      title={nameOf(person)}
      onClose={onClose}
      text={joined(
        statusOf(person),
        basisOf(person),
        mark && t("marked at {time}", { time: site.when(mark.marked_at) }),
        person.status !== "left_early" &&
          person.left &&
          t("left at {time}", { time: site.when(person.left) }),
        person.status === "left_early" &&
          person.arrived &&
          t("came at {time}", { time: site.when(person.arrived) }),
        person.phone === "new" && t("New phone"),
      )}
    >
      {children}
      {person.phone && (
        <Removal route={`phones/${encodeURIComponent(person_id)}`} onDone={forgotten}>
          <Smartphone />
          {t("Forget the phone")}
        </Removal>
      )}
      {may("people") && (
        <>
          <Excuse person={person} onClose={onClose} />
          <a href={site.href("why", { by: "person", q: person_id, day: person.from.slice(0, 10) })}>
            {t("See their events")}
          </a>
        </>
      )}
    </Dialog>
  );
}
