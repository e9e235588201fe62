import { Moon, Sun, SunMoon } from "lucide-preact";
import { t } from "../i18n/translate";
import { Segments } from "../ui/Segments";
import { language, theme } from "./preferences";

export function Appearance() {
  return (
    <div class="appearance">
      <Segments
        label={t("Language")}
        value={language.value}
        onChange={(value) => language.set(value)}
        options={[
          { value: "en", label: "English" },
          { value: "zh", label: "中文" },
        ]}
      />
      <Segments
        label={t("Colours")}
        value={theme.value}
        onChange={(value) => theme.set(value)}
        options={[
          { value: "auto", label: t("Follow the device"), icon: SunMoon },
          { value: "light", label: t("Light"), icon: Sun },
          { value: "dark", label: t("Dark"), icon: Moon },
        ]}
      />
    </div>
  );
}
