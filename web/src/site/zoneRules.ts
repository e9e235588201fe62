// A site's settings list rules such as "match-*" among its zones. A rule is no place: it gives its settings to rooms,
// which are the zones that begin with the rest of its id and are not declared.

import type { Settings, ZoneSettings } from "../api/types";

export class ZoneRules {
  readonly declared = new Map<string, ZoneSettings>();
  /** The longest first. */
  readonly rules = new Map<string, ZoneSettings>();

  constructor(zones: Settings["zones"]) {
    const parents = new Set(Object.values(zones).map((zone) => zone.parent_id));
    const isRule = (id: string) => id.endsWith("*") && !parents.has(id);
    for (const [id, zone] of Object.entries(zones)) if (!isRule(id)) this.declared.set(id, zone);
    const ruleIds = Object.keys(zones).filter(isRule);
    for (const id of ruleIds.sort((one, other) => other.length - one.length)) this.rules.set(id, zones[id]!);
  }

  /** The settings of a declared zone, or those of a room's rule. */
  settingsOf(zoneId: string): ZoneSettings | undefined {
    if (!zoneId || this.rules.has(zoneId)) return undefined;
    return (
      this.declared.get(zoneId) ?? [...this.rules].find(([id]) => zoneId.startsWith(id.slice(0, -1)))?.[1]
    );
  }

  isRoom(zoneId: string): boolean {
    return !this.declared.has(zoneId) && this.settingsOf(zoneId) !== undefined;
  }

  /** The ids of the zones above this one, from the top, and then its own. It also serves for an empty room. */
  pathTo(zoneId: string | undefined): string[] {
    return zoneId ? [...this.pathTo(this.settingsOf(zoneId)?.parent_id), zoneId] : [];
  }

  /** Whether a rule puts its rooms directly into this zone. */
  hasRooms(zoneId: string): boolean {
    return [...this.rules.values()].some((rule) => rule.parent_id === zoneId);
  }
}
