import type { AlertKind } from "../../api/types";
import type { Message } from "../../i18n/translate";
import type { Tone } from "../../ui/layout";

/** Every kind of alert, the most severe first. tests/translations.test.ts fails if the server has one more. */
export const ALERT_KINDS: [kind: AlertKind, Tone, meaning: Message][] = [
  ["over_capacity", "bad", "{zone} is over capacity"],
  ["journal_rolled_back", "bad", "The database has lost events. Send them again"],
  ["live_state_unreachable", "warn", "Live counts cannot be reached. Events are still stored"],
  ["source_down", "warn", "The source {source} is down"],
  ["unknown_payload", "warn", "Messages from {source} are not understood, and are not counted"],
  ["device_offline", "warn", "The device {device} is offline"],
  ["device_silent", "warn", "The device {device} has gone silent"],
  ["counter_silent", "warn", "The counter “{counter}” sees nobody at a time when it is always busy"],
  ["counter_unbalanced", "warn", "The counter “{counter}” had an unusual balance of entries and exits"],
  ["device_clock", "warn", "The clock of the device {device} has fallen back, and its events are held"],
  ["reject_burst", "warn", "Many events are being rejected"],
  ["clock_disagrees", "warn", "The clock of the server {node} disagrees with the database’s"],
  ["clock_stepped", "warn", "The server’s clock has jumped"],
  ["live_state_lost", "warn", "Live counts were lost, and are rebuilt from the stored events"],
  ["live_state_rolled_back", "warn", "Live counts fell behind, and are repaired from the stored events"],
  ["live_state_behind", "warn", "Live counts fell behind, and are repaired from the stored events"],
  ["reconciliation_differs", "info", "A recount was far from the live count"],
  ["roster_edit_refused", "info", "A direct edit of the roster was undone"],
  ["correction_differs", "info", "A correction in {zone} was far from the count"],
];
