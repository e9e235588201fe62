"""`headcount send`."""

import json

from samples import ahead, assert_holds, at, column, enter, event, utc


def test_words_make_each_kind_of_event(ask, site):
    for words, count in [
        ("in ann bob 王小明", 3),
        ("OUT bob", 2),
        ("present ann cat dan eve", 4),
        ("present", 0),
        ("count 12", 12),
        ("crossings 3 1", 14),
        ("crossings 3 1", 16),
    ]:
        assert ask("send", *words.split(), "--zone", "gym").stdout.endswith(f" now has {count} inside.\n")
        assert site.get("occupancy")["count"] == count


def test_flags_give_the_card_the_device_and_the_time_and_a_repeat_counts_once(ask, ask_json, site):
    site.change({"devices": {"east": {"zone_id": "lab"}}})
    words = ["send", "in", "007", "--card", "--device", "east", "--at", "2024-03-14 08:00"]
    assert_holds(ask_json(*words), accepted=1, duplicates=0)
    assert ask(*words).stdout.startswith("0 accepted, 1 already there, 0 rejected.")
    (stored,) = site.listing("events")
    assert_holds(stored, card_id="007", zone_id="lab", device_id="east", timestamp=utc("08:00"))


def test_json_comes_from_an_argument_or_standard_input_and_flags_only_fill_it_in(ask, site):
    ask("send", json.dumps(enter("a", "lab")), "--zone", "gym")
    ask("send", json.dumps([enter("b", "lab"), {"person_id": "c", "direction": "in"}]), "--zone", "gym")
    ask("send", "-", stdin="".join(json.dumps(enter(name, "office")) + "\r\n\r\n" for name in "de"))
    assert site.people() == {"a": "lab", "b": "lab", "c": "gym", "d": "office", "e": "office"}


def test_a_rejected_event_is_named_by_its_place_and_costs_only_itself(ask, site):
    events = [enter("ann", "lab", at("08:00")), event("lab", person_id="bob")]
    done = ask("send", json.dumps(events), status=1)
    assert done.stdout == "1 accepted, 0 already there, 1 rejected.\n"
    assert done.stderr.startswith("event 2 of 2: a pass needs direction")
    assert "ahead" in ask("send", "in", "cat", "--zone", "lab", "--at", str(ahead(hours=8)), status=1).stderr
    assert column(site.listing("events"), "person_id") == ["ann"]


def test_what_makes_no_sense_sends_nothing(ask, site):
    for words, stdin, naming in [
        ("in --zone lab", "", "send takes one of"),
        ("enter ann --zone lab", "", "send takes one of"),
        ("count many --zone lab", "", "send takes one of"),
        ("crossings 3 --zone lab", "", "send takes one of"),
        ("in ann", "", "--zone"),
        ("present 7001 --card --zone lab", "", "--card"),
        ("-", "", "no event"),
        ("-", json.dumps(enter("ann", "lab")) + "\n{broken\n", "event 2 of 2"),
    ]:
        done = ask("send", *words.split(), stdin=stdin, status=2)
        assert done.stdout == "" and naming in done.stderr, words
    assert site.listing("events") == site.listing("rejected") == []
