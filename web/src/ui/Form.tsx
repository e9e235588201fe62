import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { t } from "../i18n/translate";
import { Problem } from "./states";

/** What a form's fields hold. One that is empty gives null, which in a merge patch removes its key. */
export class Values {
  constructor(private readonly data: FormData) {}

  text(name: string): string | null {
    return this.all(name)[0] ?? null;
  }

  all(name: string): string[] {
    return this.data.getAll(name).flatMap((value) => (typeof value === "string" && value.trim()) || []);
  }

  number(name: string): number | null {
    return this.text(name) === null ? null : Number(this.text(name));
  }

  flag(name: string): boolean {
    return this.data.has(name);
  }

  /** Of a DurationField, as the server writes it. */
  duration(name: string): string | null {
    return this.text(name) && `${this.text(name)}${this.text(`${name}_unit`)}`;
  }
}

export interface FormProps {
  submit: string;
  danger?: boolean;
  onSubmit: (values: Values) => Promise<unknown> | void;
  onCancel?: () => void;
  children?: ComponentChildren;
}

export function Form({ submit, danger, onSubmit, onCancel, children }: FormProps) {
  const [state, setState] = useState<{ busy?: boolean; error?: unknown }>({});
  const run = async (form: HTMLFormElement) => {
    setState({ busy: true });
    try {
      await onSubmit(new Values(new FormData(form)));
      setState({});
    } catch (error) {
      setState({ error });
    }
  };
  return (
    <form
      class="form"
      onSubmit={(event) => {
        event.preventDefault();
        if (!state.busy) void run(event.currentTarget);
      }}
    >
      {children}
      <Problem error={state.error} />
      <div class="actions">
        {onCancel && (
          <button type="button" class="button" onClick={onCancel}>
            {t("Cancel")}
          </button>
        )}
        <button class={danger ? "button danger" : "button primary"} aria-disabled={state.busy}>
          {submit}
        </button>
      </div>
    </form>
  );
}
