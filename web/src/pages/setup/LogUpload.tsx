import { useState } from "preact/hooks";
import { may } from "../../access/rights";
import { change, explain, hasCode, Refusal } from "../../api/client";
import type { LogImport, LogReading } from "../../api/types";
import { t } from "../../i18n/translate";
import { useSite } from "../../site/hooks";
import { FormDialog } from "../../ui/Dialog";
import { Advanced, Select } from "../../ui/fields";
import { Form } from "../../ui/Form";
import { Card, joined } from "../../ui/layout";
import { Notice } from "../../ui/states";
import { ZoneSelect } from "../../ui/ZoneSelect";
import { Columns, mapOf, Questions, type Answers } from "./Columns";
import { ImportOutcome, type Imported } from "./ImportOutcome";
import { PastUploads } from "./PastUploads";
import { FileDrop, PLAIN_READING, ReadingFields, Sample, Unread, usePreview } from "./upload";

const MOST_NAME_BYTES = 256;

/** As much of the file's name as the server takes. */
function shortName(file: File): string {
  const name = file.name.normalize();
  return name.slice(0, new TextEncoder().encodeInto(name, new Uint8Array(MOST_NAME_BYTES)).read);
}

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
      {log.rejected.slice(0, 10).map(({ line, code, message }, index) => (
        <p key={index} class="small">
          {t("Line {line}: {message}", {
            line: String(line),
            message: explain(new Refusal(422, code, message)),
          })}
        </p>
      ))}
    </Notice>
  );
}

function Preview({ file, onDone }: { file: File; onDone: (done?: Imported) => void }) {
  const site = useSite();
  const [reading, setReading] = useState(PLAIN_READING);
  const [kind, setKind] = useState("");
  const [zoneId, setZoneId] = useState("");
  const [columns, setColumns] = useState<Answers>({});
  const [answers, setAnswers] = useState<Answers>({});
  const [wasReadBefore, setWasReadBefore] = useState(false);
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
  const store = async (again: boolean): Promise<void> => {
    const url = site.url("import", { ...params, name: shortName(file), again });
    onDone({ log: await change<LogImport>("POST", url, file), importAgain: () => store(true) });
  };
  const save = () =>
    store(false).catch((error: unknown) => {
      if (!hasCode(error, "read_before")) throw error;
      setWasReadBefore(true);
    });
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
      {wasReadBefore && (
        <FormDialog
          title={t("These rows were imported before")}
          text={t(
            "They were read with other choices or settings then, so they would count twice. Nothing was stored.",
          )}
          submit={t("Count both")}
          danger
          onSubmit={() => store(true)}
          onClose={() => setWasReadBefore(false)}
        >
          <p>
            {t(
              "If the earlier import was wrong, cancel. Once an administrator has voided it under “Past uploads”, import this one again.",
            )}
          </p>
        </FormDialog>
      )}
    </>
  );
}

export function LogUpload() {
  const [{ file, done }, setState] = useState<{ file?: File; done?: Imported }>({});
  return (
    <>
      <Card
        title={t("Door log")}
        text={t("Count from a file that a door system exported. Uploading it twice changes nothing.")}
      >
        <FileDrop
          label={t("Upload a door log")}
          formats={t("CSV, Excel (.xlsx) or JSON.")}
          file={file}
          onFile={(chosen) => setState({ file: chosen })}
        />
        {file && <Preview file={file} onDone={(imported) => setState({ done: imported })} />}
        {done && <ImportOutcome {...done} />}
        {done && <BadRows log={done.log} />}
      </Card>
      {may("people") && <PastUploads />}
    </>
  );
}
