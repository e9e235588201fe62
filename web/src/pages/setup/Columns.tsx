import { t, type Message } from "../../i18n/translate";
import { Input } from "../../ui/fields";

export type Answers = Record<string, string>;

/** As the parameter `map` takes them. */
export function mapOf(columns: Answers): string[] {
  return Object.entries(columns).flatMap(([field, column]) => (column ? `${field}=${column}` : []));
}

/** Text fields that apply once they are left, since each change sends the file again. */
export function Questions({
  asked,
  answers,
  placeholder,
  onChange,
}: {
  asked: Record<string, Message>;
  answers: Answers;
  placeholder?: string;
  onChange: (answers: Answers) => void;
}) {
  return (
    <div class="picker">
      {Object.entries(asked).map(([key, label]) => (
        <Input
          key={key}
          label={t(label)}
          placeholder={placeholder}
          onChange={(event) => onChange({ ...answers, [key]: event.currentTarget.value.trim() })}
        />
      ))}
    </div>
  );
}

export function Columns(props: Parameters<typeof Questions>[0]) {
  return (
    <>
      <p class="muted small">{t("If a column is not recognised, give its heading or its number.")}</p>
      <Questions {...props} placeholder={t("automatic")} />
    </>
  );
}
