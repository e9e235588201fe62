import type { Alert } from "../../api/types";
import { t, type Message } from "../../i18n/translate";

const MEANINGS = new Map<string, Message>([
  ["live_state_unreachable", "Live counts cannot be reached. Events are still stored"],
  ["live_state_lost", "Live counts were lost, and are rebuilt from the stored events"],
  ["live_state_rolled_back", "Live counts fell behind, and are repaired from the stored events"],
  ["live_state_behind", "Live counts fell behind, and are repaired from the stored events"],
  ["journal_rolled_back", "The database has lost events. Send them again"],
  ["roster_edit_refused", "A direct edit of the roster was undone"],
]);

/** What an alert means, in the reader's language. The server's own message has the detail. */
export function meaningOf(alert: Alert): string {
  return t(MEANINGS.get(alert.kind) ?? "The server has a problem");
}
