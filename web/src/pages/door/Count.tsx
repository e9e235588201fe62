import { number, t } from "../../i18n/translate";

/** "23 of 40", large. */
export function Count({ count, capacity }: { count?: number; capacity?: number | null }) {
  const digits = number(count);
  return (
    <p class="big-count" style={{ "--digits": Math.max(3, digits.length) }}>
      <strong>{digits}</strong> <span>{capacity == null ? t("inside") : t("of {n}", { n: capacity })}</span>
    </p>
  );
}
