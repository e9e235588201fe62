// The zones that the page wants to be in, and their members as the server's messages tell of them.

import type { Member, Zone } from "./presence";

export interface ZoneUpdate {
  zone_id: string;
  count: number;
  members?: Member[] | null;
  joined?: Member[];
  left?: string[];
}

/** Null if only the count is shown, and undefined until the zone's first message. */
type Members = Map<string, Member> | null | undefined;

export class Zones {
  private readonly members = new Map<string, Members>();

  get ids(): string[] {
    return [...this.members.keys()];
  }

  /** Returns whether the zone is new. */
  add(zoneId: string): boolean {
    if (this.members.has(zoneId)) return false;
    this.members.set(zoneId, undefined);
    return true;
  }

  /** Returns whether the zone was there. */
  delete(zoneId: string): boolean {
    return this.members.delete(zoneId);
  }

  /** Returns the zone as it now is, or nothing if the update was sent before a leave. */
  apply(update: ZoneUpdate): Zone | undefined {
    const { zone_id, count, joined, left } = update;
    if (!this.members.has(zone_id)) return undefined;
    let members = this.members.get(zone_id);
    if (update.members !== undefined)
      members = update.members && new Map(update.members.map((member) => [member.person_id, member]));
    if (members === undefined && (joined || left)) return undefined;
    for (const personId of left ?? []) members?.delete(personId);
    for (const member of joined ?? []) members?.set(member.person_id, member);
    this.members.set(zone_id, members);
    const byId = (one: Member, other: Member) => (one.person_id < other.person_id ? -1 : 1);
    return { zone_id, count, members: members ? [...members.values()].sort(byId) : null };
  }
}
