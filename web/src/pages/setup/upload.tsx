// Choosing a file, and saying how to read it where it leaves that open.

import { FileUp } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useEffect, useState } from "preact/hooks";
import { json, Refusal } from "../../api/client";
import { t, type Message } from "../../i18n/translate";
import { Select, type Option } from "../../ui/fields";
import { Notice, Problem, Spinner } from "../../ui/states";

const MOST_BYTES = 16 * 2 ** 20;

export function FileDrop({
  label,
  formats,
  file,
  onFile,
}: {
  label: string;
  formats: string;
  file?: File;
  onFile: (file?: File) => void;
}) {
  return (
    <label class="drop">
      <span class="emblem">
        <FileUp />
      </span>
      <span class="grow">
        <span class="row-title">{file?.name ?? label}</span>
        <span class="muted small">
          {formats} {t("Nothing is stored until you have seen a preview.")}
        </span>
      </span>
      <input
        type="file"
        aria-label={label}
        onChange={(event) => {
          const chosen = event.currentTarget.files?.[0];
          if (chosen) onFile(chosen);
          // Otherwise choosing the same file again, once it has been mended, would go unnoticed.
          event.currentTarget.value = "";
        }}
      />
    </label>
  );
}

export interface Reading {
  encoding: string;
  date_order: string;
}

export const PLAIN_READING: Reading = { encoding: "", date_order: "" };

const ENCODINGS: [string, Message][] = [
  ["gb18030", "GBK (Chinese Excel)"],
  ["big5", "Big5 (Traditional Chinese)"],
  ["windows-1252", "Windows-1252 (Western Excel)"],
];

export function ReadingFields({ value, onChange }: { value: Reading; onChange: (reading: Reading) => void }) {
  return (
    <>
      <Select
        label={t("Encoding")}
        value={value.encoding}
        onChange={(encoding) => onChange({ ...value, encoding })}
        options={[
          ["", "UTF-8"],
          ...ENCODINGS.map(([id, name]): Option => [id, t(name)]),
          ["shift_jis", "Shift JIS"],
          ["utf-16", "UTF-16"],
        ]}
      />
      <Select
        label={t("Order of dates")}
        value={value.date_order}
        onChange={(date_order) => onChange({ ...value, date_order })}
        options={[
          ["", t("Automatic")],
          ["dmy", t("Day, month, year")],
          ["mdy", t("Month, day, year")],
          ["ymd", t("Year, month, day")],
        ]}
      />
    </>
  );
}

interface Preview<T> {
  data?: T;
  error?: unknown;
  /** Asks again, and shows the new answer. False if it is not the one that the user has seen. */
  stillHolds: () => Promise<boolean>;
}

/** A change that holds from "now" has another time in each preview, so only the days are compared. */
function gistOf(preview: unknown): string {
  return JSON.stringify(preview, (key, value: unknown) =>
    ["from", "until"].includes(key) && typeof value === "string" ? value.slice(0, 10) : value,
  );
}

/** How the server would read the file. Nothing is returned for a file or choices that have since changed. */
export function usePreview<T>(url: string, file: File, method = "POST"): Preview<T> {
  const question = `${method} ${url}`;
  const [state, setState] = useState<{ question?: string; file?: File; data?: T; error?: unknown }>({});
  useEffect(() => {
    let wanted = true;
    const show = (outcome: object) => wanted && setState({ question, file, ...outcome });
    if (file.size > MOST_BYTES)
      show({ error: new Error(t("The file is larger than 16 MiB. Split it, or use the command line.")) });
    else
      json<T>(url, { method, body: file }).then(
        (data) => show({ data }),
        (error: unknown) => show({ error }),
      );
    return () => void (wanted = false);
  }, [question, method, url, file]);
  const stillHolds = async () => {
    const data = await json<T>(url, { method, body: file });
    setState((shown) => (shown === state ? { ...shown, data } : shown));
    return gistOf(data) === gistOf(state.data);
  };
  return { ...(state.question === question && state.file === file && state), stillHolds };
}

/** The server names the flag of the command line that decides, and here that is a field. */
const ADVICE: [flag: string, Message][] = [
  ["--encoding", "The text is not readable yet. Choose its encoding: Chinese Excel saves GBK."],
  ["--date-order", "The dates can be read in two ways. Choose their order."],
  ["--group", "The file does not say which group its lessons are for. Type the group above."],
  ["--", "The columns are not clear. Say what they hold under “More options”."],
];

export function Unread({ error }: { error: unknown }) {
  if (!error) return <Spinner />;
  const advice = error instanceof Refusal && ADVICE.find(([flag]) => error.message.includes(flag))?.[1];
  if (!advice) return <Problem error={error} />;
  return (
    <Notice tone="bad">
      <p class="strong">{t(advice)}</p>
      <details class="small">
        <summary>{t("Details")}</summary>
        <span lang="en">{error.message}</span>
      </details>
    </Notice>
  );
}

export function Sample({ heads, rows }: { heads: string[]; rows: ComponentChildren[][] }) {
  return (
    <div class="sample" tabIndex={0} role="region" aria-label={t("Preview")}>
      <table>
        <thead>
          <tr>
            {heads.map((head) => (
              <th key={head} scope="col">
                {head}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((cells, row) => (
            <tr key={row}>
              {cells.map((cell, column) => (
                <td key={column}>{cell}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
