import { useState } from "preact/hooks";
import { may } from "../../access/rights";
import { change } from "../../api/client";
import type { LogReading } from "../../api/types";
import { t } from "../../i18n/translate";
import { useSite } from "../../site/hooks";
import { dayAt } from "../../time/days";
import { Advanced, Select } from "../../ui/fields";
import { Form } from "../../ui/Form";
import { Card, joined } from "../../ui/layout";
import { Notice } from "../../ui/states";
import { ZoneSelect } from "../../ui/ZoneSelect";
import { Columns, mapOf, Questions, type Answers } from "./Columns";
import { FileDrop, PLAIN_READING, ReadingFields, Sample, Unread, usePreview } from "./upload";

function whatOf(event: LogReading["sample"][number]): string {
  if (event.direction) return event.direction === "in" ? t("In") : t("Out");
  const heads = event.count ?? event.present?.length;
  if (heads !== undefined) return t("{n} counted", { n: heads });
  return joined(
    `${t("In")} ${event.in ?? event.in_total ?? 0}`,
    `${t("Out")} ${event.out ?? event.out_total ?? 0}`,
  );
}

function BadRows({ log }: { log: LogReading }) {
  if (!log.rejected_rows) return null;
  return (
    <Notice tone="warn">
      <p class="strong">{t("{n} row is left out.|{n} rows are left out.", { n: log.rejected_rows })}</p>
      {log.rejected.slice(0, 10).map(({ line, message }, index) => (
        <p key={index} class="small">
          {t("Line {line}: {message}", { line: String(line), message })}
        </p>
      ))}
    </Notice>
  );
}

function Preview({ file, onDone }: { file: File; onDone: (log?: LogReading) => void }) {
  const site = useSite();
  const [reading, setReading] = useState(PLAIN_READING);
  const [kind, setKind] = useState("");
  const [zoneId, setZoneId] = useState("");
  const [columns, setColumns] = useState<Answers>({});
  const [answers, setAnswers] = useState<Answers>({});
  const set = mapOf({ zone_id: zoneId, direction: kind === "entries" ? "in" : "" });
  const params = {
    ...reading,
    ...answers,
    map: mapOf(columns),
    set,
    anonymous: kind === "anonymous",
    alternate: kind === "alternate",
  };
  const { data, error } = usePreview<LogReading>(site.url("import", { ...params, preview: true }), file);
  const save = async () => onDone(await change<LogReading>("POST", site.url("import", params), file));
  return (
    <>
      <div class="picker">
        <ReadingFields value={reading} onChange={setReading} />
        <ZoneSelect label={t("Zone")} none={t("Automatic")} value={zoneId} onChange={setZoneId} />
        <Select
          label={t("Each row is")}
          value={kind}
          onChange={setKind}
          options={[
            ["", t("Automatic")],
            ["entries", t("An entry")],
            ["alternate", t("In and out by turns")],
            ["anonymous", t("An unnamed person")],
          ]}
        />
      </div>
      <Advanced>
        <Columns
          asked={{
            person_id: "Person",
            card_id: "Card",
            timestamp: "Time",
            direction: "Direction",
            zone_id: "Zone",
            device_id: "Device",
          }}
          answers={columns}
          onChange={setColumns}
        />
        <Questions
          asked={{
            in: "The file’s word for in",
            out: "The file’s word for out",
            where: "Only rows with column=value",
            sheet: "Only this sheet",
          }}
          answers={answers}
          onChange={setAnswers}
        />
      </Advanced>
      {data ? (
        <Form
          submit={t("Import {n} event|Import {n} events", { n: data.events })}
          onSubmit={save}
          onCancel={() => onDone()}
        >
          <div class="muted small">
            {data.notes.map((note) => (
              <p key={note}>{note.replace(/^the file:/, () => `${file.name}:`)}</p>
            ))}
          </div>
          <Sample
            heads={[t("Time"), t("Person"), t("Zone"), t("What")]}
            rows={data.sample.map((event) => [
              site.when(event.timestamp, true),
              event.person_id ?? event.card_id,
              site.zoneName(event.zone_id),
              whatOf(event),
            ])}
          />
          <BadRows log={data} />
        </Form>
      ) : (
        <Unread error={error} />
      )}
    </>
  );
}

export function LogUpload() {
  const site = useSite();
  const [{ file, done }, setState] = useState<{ file?: File; done?: LogReading }>({});
  const first = done?.sample[0];
  return (
    <Card
      title={t("Door log")}
      text={t("Count from a file that a door system exported. Uploading it twice changes nothing.")}
    >
      <FileDrop label={t("Upload a door log")} file={file} onFile={(chosen) => setState({ file: chosen })} />
      {file && <Preview file={file} onDone={(log) => setState({ done: log })} />}
      {done && (
        <Notice
          tone="good"
          action={
            first &&
            may("counts") && (
              <a href={site.href("zone", { day: dayAt(Date.parse(first.timestamp), site.settings) })}>
                {t("See its first day")}
              </a>
            )
          }
        >
          {t("{accepted} counted, {duplicates} already known, {rejected} rejected.", {
            accepted: done.accepted ?? 0,
            duplicates: done.duplicates ?? 0,
            rejected: done.rejected_rows,
          })}
        </Notice>
      )}
      {done && <BadRows log={done} />}
    </Card>
  );
}
