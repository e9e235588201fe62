import { useEffect, useReducer, useState } from "preact/hooks";
import { may } from "../../access/rights";
import { change, explain, hasCode, Refusal } from "../../api/client";
import type { LogImport, LogReading } from "../../api/types";
import { t } from "../../i18n/translate";
import { useSite } from "../../site/hooks";
import { FormDialog } from "../../ui/Dialog";
import { Form } from "../../ui/Form";
import { Card, joined } from "../../ui/layout";
import { Notice } from "../../ui/states";
import { choicesIn, type Parameter } from "./choices";
import { ImportOutcome, type Imported } from "./ImportOutcome";
import { LogOptions, NO_OPTIONS, parametersOf, type Facts, type Options } from "./LogOptions";
import { PastUploads } from "./PastUploads";
import { ReadingChoices } from "./ReadingChoices";
import { FileDrop, Sample, Unread, usePreview } from "./upload";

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

/** Without its advice on flags, for which the page has controls. */
function plainNote(note: string, file: File): string {
  return note.replace(/; --[^;]* changes that$/, "").replace(/^the file:/, () => `${file.name}:`);
}

function BadRows({ log }: { log: LogReading }) {
  if (!log.rejected_rows) return null;
  return (
    <Notice tone="warn">
      <p class="strong">{t("{n} row is left out.|{n} rows are left out.", { n: log.rejected_rows })}</p>
      {log.rejected.slice(0, 10).map(({ line, item, code, message }, index) => (
        <p key={index} class="small">
          {t(item ? "Item {item}, line {line}: {message}" : "Line {line}: {message}", {
            item: String(item),
            line: String(line),
            message: explain(new Refusal(422, code, message)),
          })}
        </p>
      ))}
    </Notice>
  );
}

interface ReadProps {
  file: File;
  parameters: Parameter[];
  onDone: (done?: Imported) => void;
}

function paramsOf(parameters: Parameter[]): Record<string, string[]> {
  const params: Record<string, string[]> = {};
  for (const { name, value } of parameters) (params[name] ??= []).push(value);
  return params;
}

function Import({ log, file, parameters, onDone }: ReadProps & { log: LogReading }) {
  const site = useSite();
  const [wasReadBefore, setWasReadBefore] = useState(false);
  const store = async (again: boolean): Promise<void> => {
    const url = site.url("import", { ...paramsOf(parameters), name: shortName(file), again });
    onDone({ log: await change<LogImport>("POST", url, file), importAgain: () => store(true) });
  };
  const save = () =>
    store(false).catch((error: unknown) => {
      if (!hasCode(error, "read_before")) throw error;
      setWasReadBefore(true);
    });
  return (
    <>
      <Form
        submit={t("Import {n} event|Import {n} events", { n: log.events })}
        onSubmit={save}
        onCancel={() => onDone()}
      >
        <div class="muted small">
          {log.notes.map((note) => (
            <p key={note}>{plainNote(note, file)}</p>
          ))}
          {log.skipped > 0 && <p>{t("{n} row is skipped.|{n} rows are skipped.", { n: log.skipped })}</p>}
        </div>
        <Sample
          heads={[t("Time"), t("Person"), t("Zone"), t("What")]}
          rows={log.sample.map((event) => [
            site.when(event.timestamp, true),
            event.person_id ?? event.card_id,
            site.zoneName(event.zone_id),
            whatOf(event),
          ])}
        />
        <BadRows log={log} />
      </Form>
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

/** The preview, or the ways to read a refused file, with the chosen one's reading below them. */
function Reading(props: ReadProps & { onFacts: (facts: Facts) => void }) {
  const { file, parameters, onFacts } = props;
  const url = useSite().url("import", { ...paramsOf(parameters), preview: true });
  const { data, error } = usePreview<LogReading>(url, file);
  const usesLayout = !parameters.some(({ name }) => name === "layout");
  useEffect(() => {
    if (data)
      onFacts({ headings: data.columns, sheets: data.sheets, ...(usesLayout && { layout: data.layout }) });
    if (error instanceof Refusal && error.problem.columns?.length)
      onFacts({ headings: error.problem.columns, sheets: error.problem.sheets ?? [] });
  }, [data, error, usesLayout, onFacts]);
  const choices = choicesIn(error, parameters);
  return (
    <>
      <ReadingChoices choices={choices}>
        {(chosen) => <Reading {...props} parameters={[...parameters, ...chosen]} />}
      </ReadingChoices>
      {data ? <Import {...props} log={data} /> : !choices.length && <Unread error={error} />}
    </>
  );
}

function Preview(props: Omit<ReadProps, "parameters">) {
  const [options, setOptions] = useState(NO_OPTIONS);
  const [facts, learn] = useReducer((old: Facts, told: Facts) => ({ ...old, ...told }), {});
  const update = (changed: Options) => {
    if (changed.sheet !== options.sheet || changed.reading.encoding !== options.reading.encoding)
      learn({ headings: [] });
    setOptions(changed);
  };
  return (
    <>
      <LogOptions facts={facts} value={options} onChange={update} />
      <Reading {...props} parameters={parametersOf(options)} onFacts={learn} />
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
          formats={t("CSV, Excel (.xlsx, .xls) or JSON.")}
          file={file}
          onFile={(chosen) => setState({ file: chosen })}
        />
        {file && <Preview key={file.name} file={file} onDone={(imported) => setState({ done: imported })} />}
        {done && <ImportOutcome {...done} />}
        {done && <BadRows log={done.log} />}
      </Card>
      {may("people") && <PastUploads />}
    </>
  );
}
