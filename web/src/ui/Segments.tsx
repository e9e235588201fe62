import type { LucideIcon } from "lucide-preact";

interface Props<T> {
  label: string;
  value: T;
  options: { value: T; label: string; icon?: LucideIcon }[];
  onChange: (value: T) => void;
}

/** A choice of a few, all in view. */
export function Segments<T extends string>({ label, value, options, onChange }: Props<T>) {
  return (
    <div class="segments" role="group" aria-label={label}>
      {options.map((option) => (
        <button
          key={option.value}
          type="button"
          aria-pressed={option.value === value}
          aria-label={option.icon && option.label}
          title={option.icon && option.label}
          onClick={() => onChange(option.value)}
        >
          {option.icon ? <option.icon /> : option.label}
        </button>
      ))}
    </div>
  );
}
