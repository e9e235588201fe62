import { effect } from "@preact/signals";
import { kept } from "../offline/storage";

export const language = kept<"en" | "zh">("language", navigator.language.startsWith("zh") ? "zh" : "en");
export const theme = kept<"auto" | "light" | "dark">("theme", "auto");

export function followPreferences() {
  const page = document.documentElement;
  const dark = matchMedia("(prefers-color-scheme: dark)");
  const apply = () => {
    page.lang = language.value === "zh" ? "zh-CN" : "en";
    page.dataset.theme = theme.value === "auto" ? (dark.matches ? "dark" : "light") : theme.value;
  };
  effect(apply);
  dark.addEventListener("change", apply);
}
