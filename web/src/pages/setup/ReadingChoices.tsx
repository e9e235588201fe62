import type { ComponentChildren } from "preact";
import { useRef, useState } from "preact/hooks";
import { language } from "../../app/preferences";
import { t } from "../../i18n/translate";
import { Choice, Input } from "../../ui/fields";
import { Notice } from "../../ui/states";
import { blankIn, describe, filledIn, type Blank, type Parameter, type ReadingChoice } from "./choices";

const keyOf = (choice: ReadingChoice) => JSON.stringify(choice.parameters);
const blanksOf = (choice: ReadingChoice) => choice.parameters.flatMap((each) => blankIn(each) ?? []);

/** The server's `when` is English, and speaks of a blank as it looks on the command line. */
function optionOf(choice: ReadingChoice): [string, string, string] {
  const { when, parameters } = choice;
  const columns = parameters.filter(({ name }) => name === "map");
  return when && language.value === "en" && !blanksOf(choice).includes("date")
    ? [keyOf(choice), when.charAt(0).toUpperCase() + when.slice(1), describe(columns)]
    : [keyOf(choice), describe(parameters), ""];
}

interface Props {
  choices: ReadingChoice[];
  /** The file as it reads with the chosen parameters. */
  children: (parameters: Parameter[]) => ComponentChildren;
}

/** It stays mounted while there are no choices, so that one which is offered again is still chosen. */
export function ReadingChoices({ choices, children }: Props) {
  const [picked, setPicked] = useState<string>();
  const [values, setValues] = useState<Partial<Record<Blank, string>>>({});
  const list = useRef<HTMLDivElement>(null);
  const [first] = choices;
  if (!first) return null;
  const isSure =
    choices.length === 1 && (!first.when || first.parameters.every((each) => blankIn(each) === "date"));
  const chosen = picked !== "" && isSure ? first : choices.find((choice) => keyOf(choice) === picked);
  const blanks = chosen ? blanksOf(chosen) : [];
  const parameters = chosen && filledIn(chosen, values);
  const undo = () => {
    setPicked("");
    list.current?.querySelector("input")?.focus();
  };
  return (
    <>
      <Notice tone="info">
        {isSure
          ? t("The file leaves something open, and one way to read it was found.")
          : t("The file leaves something open. Choose what is true of it, then check the preview.")}
      </Notice>
      <div ref={list} class="reading-choices">
        <Choice
          label={t("How to read the file")}
          value={chosen ? keyOf(chosen) : ""}
          options={choices.map(optionOf)}
          onChange={setPicked}
        />
      </div>
      {blanks.includes("date") && (
        <Input
          type="date"
          min="1970-01-01"
          label={t("Date of the rows")}
          hint={t("If the sheet has a column for each day, give any day of its month.")}
          initial={values.date}
          // A year that is half typed is below the minimum.
          onChange={({ currentTarget: input }) =>
            setValues({ ...values, date: input.validity.valid ? input.value : "" })
          }
        />
      )}
      {blanks.includes("person_id") && (
        <Input
          label={t("The person’s name or id")}
          hint={t("Press Enter to see the preview.")}
          initial={values.person_id}
          onChange={(event) => setValues({ ...values, person_id: event.currentTarget.value.trim() })}
        />
      )}
      {chosen && (
        <div class="actions">
          <button type="button" class="button" onClick={undo}>
            {t("Undo this choice")}
          </button>
        </div>
      )}
      {parameters && children(parameters)}
    </>
  );
}
