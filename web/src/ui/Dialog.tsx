import { X } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useId, useLayoutEffect, useRef } from "preact/hooks";
import { t } from "../i18n/translate";
import { Form, type FormProps } from "./Form";

interface Props {
  title: string;
  text?: string;
  onClose: () => void;
  children?: ComponentChildren;
}

/** Open for as long as it is rendered. The browser traps the focus, and gives it back afterwards. */
export function Dialog({ title, text, onClose, children }: Props) {
  const dialog = useRef<HTMLDialogElement>(null);
  const id = useId();
  useLayoutEffect(() => {
    const element = dialog.current!;
    element.showModal();
    return () => element.close();
  }, []);
  return (
    <dialog
      ref={dialog}
      aria-labelledby={id}
      onClose={(event) => event.currentTarget.isConnected && onClose()}
    >
      <h2 id={id}>{title}</h2>
      {text && <p class="muted">{text}</p>}
      {children}
      {/* Last, so that the first field gets the focus. */}
      <button class="icon-button close" aria-label={t("Close")} onClick={onClose}>
        <X />
      </button>
    </dialog>
  );
}

/** Closes once its work is done, and stays open with the cause if that fails. */
export function FormDialog({ title, text, onClose, onSubmit, ...form }: Props & FormProps) {
  const submit: FormProps["onSubmit"] = async (values) => {
    await onSubmit(values);
    onClose();
  };
  return (
    <Dialog title={title} text={text} onClose={onClose}>
      <Form {...form} onSubmit={submit} onCancel={onClose} />
    </Dialog>
  );
}
