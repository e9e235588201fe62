import { useEffect } from "preact/hooks";
import { param } from "../../app/router";
import { t } from "../../i18n/translate";
import { Spinner } from "../../ui/states";
import { useDesk } from "./desk";
import { MusterList } from "./MusterList";
import { MusterStart } from "./MusterStart";

export function MusterPage() {
  const desk = useDesk();
  const key = param("id");
  useEffect(() => {
    desk.watch(key);
    return () => desk.watch("");
  }, [desk, key]);

  const copy = desk.copies.find((each) => each.key === key);
  if (copy) return <MusterList key={key} copy={copy} />;
  if (!key) return <MusterStart />;
  if (desk.missing.value === key || desk.cutOff.value)
    return <MusterStart problem={t("That muster cannot be opened.")} />;
  return <Spinner />;
}
