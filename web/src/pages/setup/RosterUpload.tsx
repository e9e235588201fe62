import { useState } from "preact/hooks";
import { change } from "../../api/client";
import type { RosterReading } from "../../api/types";
import { t } from "../../i18n/translate";
import { useSite } from "../../site/hooks";
import { Advanced, Check } from "../../ui/fields";
import { Form, type Values } from "../../ui/Form";
import { toast } from "../../ui/toasts";
import { Columns, mapOf, type Answers } from "./Columns";
import { FileDrop, PLAIN_READING, ReadingFields, Sample, Unread, usePreview } from "./upload";

function Preview({ file, onDone }: { file: File; onDone: () => void }) {
  const site = useSite();
  const [reading, setReading] = useState(PLAIN_READING);
  const [columns, setColumns] = useState<Answers>({});
  const params = { ...reading, map: mapOf(columns) };
  const { data, error } = usePreview<RosterReading>(site.url("roster", { ...params, preview: true }), file);
  const save = async (values: Values) => {
    const { people } = await change<{ people: number }>(
      values.flag("replace") ? "PUT" : "POST",
      site.url("roster", params),
      file,
    );
    toast({ text: t("The roster has {n} person now.|The roster has {n} people now.", { n: people }) });
    onDone();
  };
  return (
    <>
      <div class="picker">
        <ReadingFields value={reading} onChange={setReading} />
      </div>
      <Advanced>
        <Columns
          asked={{ person_id: "Id", name: "Name", groups: "Groups", card_id: "Card" }}
          answers={columns}
          onChange={setColumns}
        />
      </Advanced>
      {data ? (
        <Form
          submit={t("Save {n} person|Save {n} people", { n: data.people })}
          onSubmit={save}
          onCancel={onDone}
        >
          <Sample
            heads={[t("Id"), t("Name"), t("Groups"), t("Card")]}
            rows={data.sample.map((member) => [
              member.person_id,
              member.name,
              member.groups.join(", "),
              member.cards.map((card) => card.card_id).join(", "),
            ])}
          />
          <Check label={t("Remove everyone who is not in this file")} name="replace" />
        </Form>
      ) : (
        <Unread error={error} />
      )}
    </>
  );
}

export function RosterUpload() {
  const [file, setFile] = useState<File>();
  return (
    <div class="card">
      <FileDrop label={t("Upload a roster")} file={file} onFile={setFile} />
      {file && <Preview file={file} onDone={() => setFile(undefined)} />}
    </div>
  );
}
