"""A simulated term, with what really happened beside what the school's readers and teachers reported.

Forms of 30 have six lessons a day, in pairs that share a room. Half of the rooms also read exits.
"""

import collections
import dataclasses
import datetime
import random
from collections.abc import Callable
from typing import Any

FIRST_DAY = datetime.date(2024, 1, 8)
WEEKDAYS = ["mon", "tue", "wed", "thu", "fri"]
STARTS = [510, 555, 620, 665, 780, 825]
LENGTH = 45
FORM_SIZE = 30

# Sends a method, a route below the site with its query, and a body.
Call = Callable[[str, str, Any], object]


def clock_of(minute: float) -> str:
    return f"{int(minute) // 60:02}:{int(minute) % 60:02}"


@dataclasses.dataclass
class Pupil:
    id: str
    form: int | None
    card: str
    sickliness: float


class Term:
    """`truth` counts each pupil's lessons by status once `run` has returned."""

    def __init__(self, call: Call, forms: int = 40, weeks: int = 14, readers: bool = True) -> None:
        self.call, self.forms, self.readers = call, forms, readers
        self.chance = random.Random(7)
        self.days = [FIRST_DAY + datetime.timedelta(days) for days in range(7 * weeks) if days % 7 < 5]
        self.window = {"from": str(FIRST_DAY), "to": str(FIRST_DAY + datetime.timedelta(weeks=weeks))}
        self.closed, self.undeclared_holiday = self.days[25:30], self.days[17]
        self.pupils = [self.new_pupil(number, number // FORM_SIZE) for number in range(forms * FORM_SIZE)]
        self.classes = self.timetable()
        self.truth: dict[str, collections.Counter[str]] = collections.defaultdict(collections.Counter)
        self.events: list[dict[str, Any]] = []
        self.marks: list[dict[str, Any]] = []
        self.events_sent = self.marks_sent = 0

    def new_pupil(self, number: int, form: int) -> Pupil:
        return Pupil(f"p{number:05}", form, str(70000 + number), self.chance.expovariate(1 / 0.03))

    def timetable(self) -> dict[str, dict[str, Any]]:
        """The last lesson on Fridays is one of two classes, which take turns."""
        classes = {}
        for form in range(self.forms):
            for number, day in enumerate(WEEKDAYS):
                for hour, start in enumerate(STARTS):
                    classes[f"f{form}-{day}-{hour}"] = {
                        "group": f"f{form}",
                        "zone_id": f"r{(form + number + hour // 2) % self.forms}",
                        "days": [day],
                        "start": clock_of(start),
                        "end": clock_of(start + LENGTH),
                        "from": str(FIRST_DAY),
                        "teacher": f"t{(form + hour) % self.forms}",
                    }
            last = classes[f"f{form}-fri-5"]
            last["every"] = "2w"
            classes[f"f{form}-fri-5b"] = last | {"from": str(self.days[5]), "zone_id": f"spare{form}"}
        return classes

    def run(self) -> None:
        rooms = [f"{kind}{number}" for kind in ("r", "spare") for number in range(self.forms)]
        zones: dict[str, object] = {room: {} for room in rooms}
        settings = {"timezone": "Europe/London", "zones": zones, "classes": self.classes}
        self.call("PATCH", "", settings | {"closed": [str(day) for day in self.closed]})
        self.call("POST", "/roster", [self.record_of(pupil) for pupil in self.pupils])
        for day in self.days:
            if day > FIRST_DAY and day.weekday() == 0:
                self.change_something(day)
            if day not in [*self.closed, self.undeclared_holiday]:
                self.live(day)

    @staticmethod
    def record_of(pupil: Pupil) -> dict[str, Any]:
        return {"person_id": pupil.id, "groups": [f"f{pupil.form}"], "cards": [pupil.card]}

    def change_something(self, day: datetime.date) -> None:
        """The term lies in the past, so each change is dated to its day."""
        on_roll = [pupil for pupil in self.pupils if pupil.form is not None]
        mover, leaver, loser = self.chance.sample(on_roll, 3)
        old_form, mover.form = mover.form, ((mover.form or 0) + 1) % self.forms
        move = {"remove_groups": [f"f{old_form}"], "add_groups": [f"f{mover.form}"]}
        self.call("PATCH", f"/roster/{mover.id}?from={day}", move)
        leaver.form = None
        self.call("DELETE", f"/roster/{leaver.id}?from={day}", None)
        old_card, loser.card = loser.card, f"9{loser.card}"
        swap = {"remove_cards": [old_card], "add_cards": [{"card_id": loser.card, "from": str(day)}]}
        self.call("PATCH", f"/roster/{loser.id}?from={day}", swap)
        self.pupils.append(self.new_pupil(len(self.pupils), self.chance.randrange(self.forms)))
        self.call("POST", f"/roster?from={day}", [self.record_of(self.pupils[-1])])
        form = self.chance.randrange(self.forms)
        class_id = f"f{form}-{self.chance.choice(WEEKDAYS)}-{self.chance.randrange(5)}"
        self.classes[class_id]["zone_id"] = f"spare{form}"
        self.call("PATCH", f"?from={day}", {"classes": {class_id: {"zone_id": f"spare{form}"}}})

    def live(self, day: datetime.date) -> None:
        forms = collections.defaultdict(list)
        for pupil in self.pupils:
            forms[pupil.form].append(pupil)
        for form in range(self.forms):
            ill = {pupil.id for pupil in forms[form] if self.chance.random() < pupil.sickliness}
            excused = {name for name in sorted(ill) if self.chance.random() < 0.1}
            for name in sorted(excused):
                self.call("POST", "/excuses", {"person_id": name, "from": str(day), "to": f"{day} 23:00"})
            cardless = {pupil.id for pupil in forms[form] if not self.readers or self.chance.random() < 0.02}
            for hour in range(len(STARTS)):
                week_b = (day - FIRST_DAY).days // 7 % 2 == 1 and (day.weekday(), hour) == (4, 5)
                class_id = f"f{form}-{WEEKDAYS[day.weekday()]}-{hour}{'b' * week_b}"
                if not (place := self.place_of(class_id, day, form, hour)):
                    continue
                for pupil in forms[form]:
                    status = (
                        "excused" if pupil.id in excused else "absent" if pupil.id in ill else self.turn_up()
                    )
                    self.truth[pupil.id][status] += 1
                    self.report(pupil, status, pupil.id in cardless, class_id, day, *place)
        self.chance.shuffle(self.events)
        if self.events:
            self.call("POST", "/events", self.events + self.events[:50])
        for first in range(0, len(self.marks), 5000):
            self.call("PUT", "/marks", self.marks[first:][:5000])
        self.events_sent += len(self.events)
        self.marks_sent += len(self.marks)
        self.events, self.marks = [], []

    def place_of(self, class_id: str, day: datetime.date, form: int, hour: int) -> tuple[str, int] | None:
        """A few lessons are dropped, with or without a word to the server, or held after school."""
        lot = self.chance.random()
        if lot < 0.003:
            self.call("PUT", f"/lessons/{class_id}/{day}", {"cancelled": True})
        if lot < 0.006:
            return None
        if lot < 0.02 and hour == 2:
            self.call("PUT", f"/lessons/{class_id}/{day}", {"start": "16:00", "zone_id": f"spare{form}"})
            return f"spare{form}", 960
        return self.classes[class_id]["zone_id"], STARTS[hour]

    def turn_up(self) -> str:
        lot = self.chance.random()
        return "absent" if lot < 0.01 else "late" if lot < 0.05 else "present"

    def report(
        self,
        pupil: Pupil,
        status: str,
        cardless: bool,
        class_id: str,
        day: datetime.date,
        room: str,
        start: int,
    ) -> None:
        def mark(said: str | None) -> None:
            self.marks.append({"class": class_id, "date": str(day), "person_id": pupil.id, "status": said})

        def swipe(direction: str, minute: float) -> None:
            time = f"{day}T{clock_of(minute)}:{int(minute % 1 * 60):02}"
            self.events.append(
                {"card_id": pupil.card, "zone_id": room, "direction": direction, "timestamp": time}
            )

        came = status in ("present", "late")
        by_a_friend = not came and not cardless and self.chance.random() < 0.03
        if self.chance.random() < 0.002:
            mark("absent" if came else "present")
            mark(None)
        if cardless and came or by_a_friend:
            mark(status)
        if not cardless and came or by_a_friend:
            swipe(
                "in", start + (self.chance.uniform(6, 30) if status == "late" else self.chance.uniform(-2, 4))
            )
            forgets_exit = start == STARTS[-1] and self.chance.random() < 0.05
            if int(room.lstrip("rspae")) % 2 and not forgets_exit:
                swipe("out", start + LENGTH - self.chance.uniform(2.1, 3))

    def rate_of(self, person_id: str) -> float:
        lessons = self.truth[person_id]
        return (lessons["present"] + lessons["late"]) / lessons.total()

    def misjudged(self, totals: Any) -> list[str]:
        """The pupils whose rate, or whose number of lessons with any status, is not the true one."""
        reported = {row["person_id"]: row for row in totals["people"]}

        def is_right(name: str) -> bool:
            return (
                name in reported
                and name in self.truth
                and reported[name]["rate"] == self.rate_of(name)
                and all(
                    reported[name][status] == self.truth[name][status]
                    for status in ("present", "late", "left_early", "absent", "excused")
                )
            )

        return [name for name in sorted({*reported, *self.truth}) if not is_right(name)]
