import type { ComponentProps } from "preact";
import { useState } from "preact/hooks";
import { hasCode } from "../../api/client";
import { t } from "../../i18n/translate";
import { FormDialog } from "../../ui/Dialog";
import type { Values } from "../../ui/Form";

/** How a page puts a 409 that `confirm=true` overrules. */
export interface Question {
  code: string;
  title: string;
  text: string;
  yes: string;
}

interface Props extends Omit<ComponentProps<typeof FormDialog>, "onSubmit"> {
  question?: Question;
  onSubmit: (values: Values, confirm: boolean) => Promise<unknown>;
}

/** If the server questions the change, this asks, and after a yes submits it again. After a no the form stays open. */
export function QuestionedDialog({ question, onSubmit, ...dialog }: Props) {
  const [asked, setAsked] = useState<{ answer: (yes: boolean) => void }>();
  const submit = async (values: Values) => {
    try {
      await onSubmit(values, false);
    } catch (error) {
      if (!question || !hasCode(error, question.code)) throw error;
      const yes = await new Promise<boolean>((answer) => setAsked({ answer }));
      setAsked(undefined);
      if (!yes) throw new Error(t("Nothing was changed."));
      await onSubmit(values, true);
    }
  };
  return (
    <>
      <FormDialog {...dialog} onSubmit={submit} />
      {question && asked && (
        <FormDialog
          title={question.title}
          text={question.text}
          submit={question.yes}
          danger
          onSubmit={() => asked.answer(true)}
          onClose={() => asked.answer(false)}
        />
      )}
    </>
  );
}
