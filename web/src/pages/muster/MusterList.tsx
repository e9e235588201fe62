import { Download, Printer, UserPlus } from "lucide-preact";
import { useState } from "preact/hooks";
import { downloadCsv } from "../../api/download";
import type { Mustered } from "../../api/types";
import { byText, longDay, matches, nameOf } from "../../i18n/formats";
import { number, t } from "../../i18n/translate";
import { groupsOf, useSite } from "../../site/hooks";
import { FormDialog } from "../../ui/Dialog";
import { Input, SearchBox, Select } from "../../ui/fields";
import type { Values } from "../../ui/Form";
import { Figure, joined, PageHead } from "../../ui/layout";
import { Meter } from "../../ui/Meter";
import { Segments } from "../../ui/Segments";
import { Notice } from "../../ui/states";
import { attempt } from "../../ui/toasts";
import { useWakeLock } from "../../ui/useWakeLock";
import { isOver, peopleOf, useDesk, type Copy } from "./desk";
import { Ticks } from "./Ticks";

function Sharing({ copy }: { copy: Copy }) {
  const { cutOff } = useDesk();
  if (isOver(copy)) return <Notice tone="info">{t("This muster has ended.")}</Notice>;
  if (!cutOff.value && copy.list.id !== null) return null;
  return (
    <Notice tone="warn">
      {t("Carry on. Your ticks are kept on this device, and are shared when the server is back.")}
    </Notice>
  );
}

export function MusterList({ copy }: { copy: Copy }) {
  const site = useSite();
  const desk = useDesk();
  const [search, setSearch] = useState("");
  const [group, setGroup] = useState("");
  const [show, setShow] = useState<"all" | "missing">("all");
  const [dialog, setDialog] = useState<"add" | "end">();
  const close = () => setDialog(undefined);
  useWakeLock();

  const { list, key } = copy;
  const people = peopleOf(copy).sort(byText(nameOf));
  const safe = people.filter((person) => person.safe).length;
  const groups = groupsOf(people);
  const isShown = (person: Mustered) =>
    matches(search, person.name, person.person_id) &&
    (!group || person.groups.includes(group)) &&
    (show === "all" || !person.safe);
  const add = (values: Values) => {
    const who = values.text("who");
    const namesakes = people.filter((person) => person.name === who);
    if (who) desk.tick(key, namesakes.length === 1 ? namesakes[0]!.person_id : who, true);
  };

  return (
    <>
      <PageHead
        title={t("Muster")}
        text={joined(
          site.name,
          list.zone_id && site.zoneName(list.zone_id),
          t("as of {time}", { time: `${longDay(list.started_at)} ${list.started_at.slice(11, 16)}` }),
        )}
      >
        <button class="button" onClick={() => print()}>
          <Printer />
          {t("Print")}
        </button>
        {list.id !== null && (
          <button
            class="button"
            onClick={() =>
              attempt(downloadCsv(site.url(`musters/${list.id}`), `muster-${list.started_at.slice(0, 10)}`))
            }
          >
            <Download />
            {t("Export")}
          </button>
        )}
        {!isOver(copy) && (
          <button class="button" onClick={() => setDialog("end")}>
            {t("End the muster")}
          </button>
        )}
      </PageHead>
      <Sharing copy={copy} />
      <div class="card">
        <div class="figures large">
          <Figure
            kind={safe < people.length ? "bad" : "good"}
            label={t("Not yet found")}
            value={number(people.length - safe)}
          />
          <Figure kind="good" label={t("Safe")} value={number(safe)} />
          <Figure
            label={t("Without a badge")}
            value={number(list.unidentified)}
            note={list.unidentified ? t("Count them by hand") : undefined}
          />
        </div>
        <Meter value={safe} of={people.length} tone="good" />
      </div>
      <div class="filters">
        <SearchBox label={t("Find a person")} value={search} onChange={setSearch} />
        {groups.length > 1 && (
          <Select
            label={t("Group")}
            value={group}
            onChange={setGroup}
            options={[["", t("All groups")], ...groups.map((each): [string, string] => [each, each])]}
          />
        )}
        <Segments
          label={t("Show")}
          value={show}
          onChange={setShow}
          options={[
            { value: "all", label: t("Everyone") },
            { value: "missing", label: t("Not yet found") },
          ]}
        />
        {!isOver(copy) && (
          <button class="button" onClick={() => setDialog("add")}>
            <UserPlus />
            {t("Add someone")}
          </button>
        )}
      </div>
      <Ticks
        people={people}
        isShown={isShown}
        onTick={isOver(copy) ? undefined : (person) => desk.tick(key, person.person_id, !person.safe)}
      />
      {dialog === "add" && (
        <FormDialog
          title={t("Add someone")}
          text={t("For a person who is safe, and not on the list.")}
          submit={t("Add")}
          onSubmit={add}
          onClose={close}
        >
          <Input label={t("Name or id")} name="who" required maxLength={80} />
        </FormDialog>
      )}
      {dialog === "end" && (
        <FormDialog
          title={t("End the muster?")}
          submit={t("End the muster")}
          danger={safe < people.length}
          onSubmit={() => desk.end(key)}
          onClose={close}
          text={
            safe < people.length
              ? t("{n} person has not been found.|{n} people have not been found.", {
                  n: people.length - safe,
                })
              : t("Everyone on the list is safe.")
          }
        />
      )}
    </>
  );
}
