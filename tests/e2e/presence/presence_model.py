"""Who is where, by the manual's rules and nothing else. Every event of the model is for a lowest zone."""

import collections

PARENTS = {"room-1": "chat", "room-2": "chat", "room-3": "chat", "lab": "building", "lobby": None}
ROOMS = sorted(PARENTS)
ALL_ZONES = [*ROOMS, "chat", "building"]


def with_parents(rooms):
    return {zone for room in rooms for zone in (room, PARENTS[room]) if zone}


class Trail:
    """The `zones` that someone is within, and for each zone the `story` of how they came and went."""

    def __init__(self):
        self.zones = set()
        self.story = collections.defaultdict(list)

    def move_to(self, rooms, how="left"):
        zones = with_parents(rooms)
        for zone in zones ^ self.zones:
            self.story[zone].append("joined" if zone in zones else how)
        self.zones = zones


class Player:
    """Is in a room while a tab, heartbeats or a door hold them there. All of it happens in real time."""

    def __init__(self, name):
        self.name = name
        self.tabs = {}
        self.beating = set()
        self.door = None
        self.trail = Trail()
        self.sightings = {}
        self.had_a_tab_in = set()

    def rooms_by_tab(self):
        return {room for rooms in self.tabs.values() for room in rooms}

    def update(self, how="left"):
        rooms = self.rooms_by_tab() | self.beating | {self.door} - {None}
        self.had_a_tab_in = (self.had_a_tab_in | self.rooms_by_tab()) & rooms
        self.trail.move_to(rooms, how)

    def history(self):
        return self.trail

    def zones_at(self, moment):
        """None if the model does not know."""
        return self.sightings.get(moment)


class Worker:
    """Has only a badge, whose events come late and are voided, so history differs from what the feed told."""

    def __init__(self, name):
        self.name = name
        self.events = []
        self.voids = {}
        self.trail = Trail()

    def update(self):
        self.trail.move_to(self.history().zones & set(ROOMS))

    def history(self, until=None):
        trail = Trail()
        for event in sorted(self.events, key=lambda event: event["timestamp"]):
            if event["event_id"] in self.voids or until and event["timestamp"] > until:
                continue
            if event["direction"] == "in":
                trail.move_to([event["zone_id"]])
            elif event["zone_id"] in trail.zones:
                trail.move_to([])
        return trail

    def zones_at(self, moment):
        return self.history(moment).zones


def figures_of(people, zone):
    stories = [person.history().story[zone] for person in people]
    told = collections.Counter(change for story in stories for change in story)
    unique = sum(map(bool, stories))
    return {"entries": told["joined"], "exits": told["left"], "expired": told["expired"], "unique": unique}
