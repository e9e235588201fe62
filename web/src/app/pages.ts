import {
  CalendarRange,
  ChartSpline,
  ClipboardCheck,
  DoorOpen,
  Gauge,
  LayoutGrid,
  SearchCheck,
  Settings2,
  Siren,
  type LucideIcon,
} from "lucide-preact";
import type { FunctionComponent } from "preact";
import type { Right } from "../access/rights";
import type { Message } from "../i18n/translate";
import { DoorPage } from "../pages/door/DoorPage";
import { Kiosk } from "../pages/door/Kiosk";
import { Sign } from "../pages/door/Sign";
import { Tally } from "../pages/door/Tally";
import { MusterPage } from "../pages/muster/MusterPage";
import { NowPage } from "../pages/now/NowPage";
import { CodeScreen } from "../pages/roll-call/CodeScreen";
import { RollCallPage } from "../pages/roll-call/RollCallPage";
import { RoomsPage } from "../pages/rooms/RoomsPage";
import { SetupPage } from "../pages/setup/SetupPage";
import { TermPage } from "../pages/term/TermPage";
import { WhyPage } from "../pages/why/WhyPage";
import { ZonePage } from "../pages/zone/ZonePage";

export interface Page {
  id: string;
  title: Message;
  icon: LucideIcon;
  View: FunctionComponent;
  /** Any one of these opens it. */
  needs: Right[];
  onPhone?: boolean;
}

/** `onPhone` pages have a place in a phone's tab bar, and the others are under "More". */
export const PAGES: Page[] = [
  { id: "now", title: "Now", icon: Gauge, View: NowPage, needs: ["counts"], onPhone: true },
  { id: "zone", title: "History", icon: ChartSpline, View: ZonePage, needs: ["counts"] },
  { id: "rooms", title: "Rooms", icon: LayoutGrid, View: RoomsPage, needs: ["counts"] },
  {
    id: "roll-call",
    title: "Roll call",
    icon: ClipboardCheck,
    View: RollCallPage,
    needs: ["register"],
    onPhone: true,
  },
  { id: "term", title: "Term", icon: CalendarRange, View: TermPage, needs: ["register"] },
  { id: "muster", title: "Muster", icon: Siren, View: MusterPage, needs: ["muster"], onPhone: true },
  { id: "door", title: "Door", icon: DoorOpen, View: DoorPage, needs: ["send", "counts"], onPhone: true },
  { id: "why", title: "Why this number", icon: SearchCheck, View: WhyPage, needs: ["people"] },
  { id: "setup", title: "Set-up", icon: Settings2, View: SetupPage, needs: ["send"] },
];

/** These fill the screen, with no navigation. */
export const SCREENS: Pick<Page, "id" | "View" | "needs">[] = [
  { id: "kiosk", View: Kiosk, needs: ["send"] },
  { id: "tally", View: Tally, needs: ["send"] },
  { id: "sign", View: Sign, needs: ["counts"] },
  { id: "code", View: CodeScreen, needs: ["register"] },
];
