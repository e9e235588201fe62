// What the lists of zones, devices, classes and people have in common.

import { Pencil, Plus, Trash2 } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { matchesWords } from "../../i18n/formats";
import { t } from "../../i18n/translate";
import { SearchBox } from "../../ui/fields";
import type { Values } from "../../ui/Form";
import { Card, Row } from "../../ui/layout";
import { List } from "../../ui/states";
import { QuestionedDialog, type Question } from "./QuestionedDialog";

export interface Entry {
  id: string;
  name: string;
  detail?: string;
  depth?: number;
  fixed?: boolean;
}

interface Props {
  title: string;
  text: string;
  add: string;
  /** Beside the button that adds one. */
  actions?: ComponentChildren;
  entries?: Entry[];
  error?: unknown;
  /** Said before one is removed, in place of its detail. */
  warning?: string;
  removalFields?: ComponentChildren;
  /** What the server may ask about a change of this entry. After a yes, the change is made again with `confirm`. */
  question?: (id: string) => Question;
  /** The form of the entry with this id, or with "" of a new one. */
  fields: (id: string) => ComponentChildren;
  /** Asks the server for the ids that it has now. It is called just before each `onSave`. */
  readIds: () => Promise<string[]>;
  onSave: (id: string, values: Values, isNew: boolean, confirm: boolean) => Promise<unknown>;
  onRemove: (id: string, values: Values, confirm: boolean) => Promise<unknown>;
  extra?: (entry: Entry) => ComponentChildren;
}

/** An id that reads like the name, and is none of those taken. */
export function freshId(name: string, taken: string[]): string {
  const stem =
    name
      .toLowerCase()
      .match(/[\p{L}\p{N}]+/gu)
      ?.join("-") ?? "new";
  let id = stem;
  for (let number = 2; taken.includes(id); number++) id = `${stem}-${number}`;
  return id;
}

export function Entries({
  title,
  text,
  add,
  actions,
  entries,
  error,
  warning,
  removalFields,
  question,
  fields,
  readIds,
  onSave,
  onRemove,
  extra,
}: Props) {
  const [search, setSearch] = useState("");
  const [editing, setEditing] = useState<Entry>();
  const [removing, setRemoving] = useState<Entry>();
  const ids = entries?.map((entry) => entry.id) ?? [];
  const save = async (values: Values, confirm: boolean) => {
    const { id, name, fixed } = editing!;
    const stored = await readIds();
    if (id) {
      if (!fixed && !stored.includes(id))
        throw new Error(t("Someone has removed {name} meanwhile.", { name }));
      return onSave(id, values, false, confirm);
    }
    const [typed, taken] = [values.text("id")?.normalize(), [...ids, ...stored]];
    if (typed && taken.includes(typed)) throw new Error(t("The id “{id}” is taken.", { id: typed }));
    return onSave(typed ?? freshId(values.text("name") ?? "", taken), values, true, confirm);
  };
  return (
    <Card
      title={title}
      text={text}
      actions={
        <>
          {(ids.length > 12 || search) && (
            <SearchBox label={t("Search")} value={search} onChange={setSearch} />
          )}
          {actions}
          <button class="button primary" onClick={() => setEditing({ id: "", name: add })}>
            <Plus />
            {add}
          </button>
        </>
      }
    >
      <List
        of={{
          data: entries?.filter((entry) => matchesWords(search, entry.name, entry.id, entry.detail)),
          error,
        }}
        first={40}
        empty={search ? t("Nothing matches.") : t("None yet.")}
      >
        {(entry) => (
          <Row
            key={entry.id}
            title={entry.name}
            detail={entry.detail}
            lead={!!entry.depth && <span style={{ width: `${Math.min(entry.depth, 5) - 0.5}rem` }} />}
          >
            <div class="row-actions">
              {extra?.(entry)}
              <button
                class="icon-button"
                title={t("Edit")}
                aria-label={t("Edit {name}", { name: entry.name })}
                onClick={() => setEditing(entry)}
              >
                <Pencil />
              </button>
              <button
                class="icon-button"
                title={t("Remove")}
                aria-label={t("Remove {name}", { name: entry.name })}
                disabled={entry.fixed}
                onClick={() => setRemoving(entry)}
              >
                <Trash2 />
              </button>
            </div>
          </Row>
        )}
      </List>
      {editing && (
        <QuestionedDialog
          title={editing.name}
          submit={t("Save")}
          question={question?.(editing.id)}
          onSubmit={save}
          onClose={() => setEditing(undefined)}
        >
          {fields(editing.id)}
        </QuestionedDialog>
      )}
      {removing && (
        <QuestionedDialog
          title={t("Remove {name}", { name: removing.name })}
          text={warning ?? removing.detail}
          submit={t("Remove")}
          danger
          question={question?.(removing.id)}
          onSubmit={(values, confirm) => onRemove(removing.id, values, confirm)}
          onClose={() => setRemoving(undefined)}
        >
          {removalFields}
        </QuestionedDialog>
      )}
    </Card>
  );
}
