// Uploading a roster or a timetable: a list that is added to what the site has, or replaces it.

import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { change } from "../../api/client";
import { t, type Message } from "../../i18n/translate";
import { useSite } from "../../site/hooks";
import { Advanced, Choice, Input } from "../../ui/fields";
import { Form } from "../../ui/Form";
import { Badge } from "../../ui/layout";
import { Notice } from "../../ui/states";
import { toast } from "../../ui/toasts";
import { Columns, mapOf, type Answers } from "./Columns";
import { HoldsFrom } from "./HoldsFrom";
import { MissingColumns, missingIn, type Missing } from "./MissingColumns";
import { FileDrop, PLAIN_READING, ReadingFields, Unread, usePreview } from "./upload";

interface Props<Reading, Saved> {
  route: string;
  label: string;
  formats: string;
  /** By the server's names for the fields. */
  columns: Record<string, Message>;
  add: [label: string, hint: string];
  replace: [label: string, hint: string];
  /** Said if the differences are no longer those that were shown. */
  outdated: string;
  submit: (reading: Reading) => string;
  done: (saved: Saved) => string;
  children: (reading: Reading) => ComponentChildren;
}

interface Counts {
  changed: number;
  removed: number;
}

function Preview<Reading extends Counts, Saved>({
  file,
  onDone,
  ...list
}: Props<Reading, Saved> & { file: File; onDone: () => void }) {
  const site = useSite();
  const [reading, setReading] = useState(PLAIN_READING);
  const [group, setGroup] = useState("");
  const [typed, setTyped] = useState<Answers>({});
  /** The questions stay once they are answered, so that an answer can be changed. */
  const [asked, setAsked] = useState<Missing & { answers: Answers; file: File }>();
  const [method, setMethod] = useState("POST");
  const [since, setSince] = useState<string | undefined>("");
  const answered = asked?.file === file ? asked : undefined;
  const params = { ...reading, group, map: mapOf({ ...typed, ...answered?.answers }), from: since };
  const preview = site.url(list.route, { ...params, preview: true });
  const { data, error, stillHolds } = usePreview<Reading>(preview, file, method);
  const missing = missingIn(error);
  const questions = (answered ?? missing) && {
    headings: (answered ?? missing)!.headings,
    fields: [...new Set([...(answered?.fields ?? []), ...(missing?.fields ?? [])])],
  };
  const save = async () => {
    if (since === undefined) throw new Error(t("Give the day to back-date to."));
    if (!(await stillHolds())) throw new Error(list.outdated);
    toast({ text: list.done(await change<Saved>(method, site.url(list.route, params), file)) });
    onDone();
  };
  return (
    <>
      {missing && <Notice tone="warn">{t("A column was not recognised. Say which one it is.")}</Notice>}
      {questions && (
        <MissingColumns
          {...questions}
          names={list.columns}
          answers={answered?.answers ?? {}}
          onChange={(answers) => setAsked({ ...questions, answers, file })}
        />
      )}
      <div class="picker">
        <ReadingFields value={reading} onChange={setReading} />
        <Input
          label={t("Group, if the file names none")}
          onChange={({ currentTarget }) => setGroup(currentTarget.value.trim())}
        />
      </div>
      <Advanced>
        <Columns asked={list.columns} answers={typed} onChange={setTyped} />
      </Advanced>
      <div class="columns">
        <Choice
          label={t("What the file does")}
          value={method}
          onChange={setMethod}
          options={[
            ["POST", ...list.add],
            ["PUT", ...list.replace],
          ]}
        />
        <div class="form">
          <HoldsFrom onChange={setSince} />
        </div>
      </div>
      {data ? (
        <Form
          submit={list.submit(data)}
          danger={method === "PUT" && data.removed + data.changed > 0}
          onSubmit={save}
          onCancel={onDone}
        >
          {list.children(data)}
        </Form>
      ) : (
        !missing && <Unread error={error} />
      )}
    </>
  );
}

export function ListUpload<Reading extends Counts, Saved>(props: Props<Reading, Saved>) {
  const [file, setFile] = useState<File>();
  return (
    <div class="card">
      <FileDrop label={props.label} formats={props.formats} file={file} onFile={setFile} />
      {file && <Preview {...props} file={file} onDone={() => setFile(undefined)} />}
    </div>
  );
}

export function DifferenceBadge({ before, after }: { before: unknown; after: unknown }) {
  if (!after) return <Badge tone="bad">{t("Removed")}</Badge>;
  return before ? <Badge tone="warn">{t("Changed")}</Badge> : <Badge tone="good">{t("New")}</Badge>;
}
