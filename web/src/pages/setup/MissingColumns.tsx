import { hasCode } from "../../api/client";
import { t, type Message } from "../../i18n/translate";
import { Select, type Option } from "../../ui/fields";
import type { Answers } from "./Columns";

/** The fields for which the server found no column, and the file's headings. */
export interface Missing {
  fields: string[];
  headings: string[];
}

export function missingIn(error: unknown): Missing | undefined {
  if (!hasCode(error, "no_header")) return undefined;
  const { missing = [], columns = [] } = error.problem;
  const headings = [...new Set(columns.filter((heading) => heading.trim()))];
  // A list without ids goes by its names, so either column answers the question.
  const fields = missing.includes("person_id") ? [...new Set([...missing, "name"])] : missing;
  return fields.length && headings.length ? { fields, headings } : undefined;
}

interface Props extends Missing {
  names: Record<string, Message>;
  answers: Answers;
  onChange: (answers: Answers) => void;
}

export function MissingColumns({ fields, headings, names, answers, onChange }: Props) {
  const options = headings.map((heading): Option => [heading, heading]);
  return (
    <div class="picker">
      {fields.map((field) => (
        <Select
          key={field}
          label={t("Column for “{field}”", { field: names[field] ? t(names[field]) : field })}
          value={answers[field] ?? ""}
          onChange={(heading) => onChange({ ...answers, [field]: heading })}
          options={[["", t("Choose…")], ...options]}
        />
      ))}
    </div>
  );
}
