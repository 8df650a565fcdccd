"""Two devices that seal apart break no seal, and a real rewrite is still reported."""

import random
from contextlib import ExitStack
from functools import partial
from itertools import count

import pytest

from brain.caller import SYSTEM
from brain.kinds import SEAL_WITHHELD
from brain.policy.history import seals
from brain.policy.session import daily_log
from brain.store import Note, Where
from brain.vault.live.cycle import State
from tests.support.brain import IDENTITY
from tests.support.forgetting import erase
from tests.support.vault import edit, history_of


@pytest.fixture(params=["vault", "trilium"])
def pair(request, device, remote, tmp_path):
    if request.param == "vault":
        brains = [device(name, remote) for name in "ab"]
    else:
        trilium = request.getfixturevalue("trilium")
        brains = [request.getfixturevalue("copies")(trilium, name) for name in "ab"]
    meet(*brains)
    return brains


@pytest.fixture
def copies(tmp_path):
    def start(trilium, name):
        brain = stack.enter_context(trilium.brain(tmp_path / name))
        brain.bootstrap()
        brain.sync = lambda: brain.home.synchronise(lambda *_: None)
        return brain

    with ExitStack() as stack:
        yield start


def meet(one, other):
    for brain in (one, other, one, other):
        brain.sync()


def close(brain, words, **more):
    brain.diary(body=f"Diary {words}", identity=IDENTITY, **more)
    return brain.close(summary=words, identity=IDENTITY, force=True, backup=False, **more)["noteId"]


def broken(brain):
    return [(each.day, each.problem) for each in brain.home.read(SYSTEM, seals.check).broken]


def sessions(brain):
    return brain.home.read(SYSTEM, lambda view: [view.get(e.id) for e in view.find(Where(kinds=["session"]))])


def assert_whole(pair, words):
    meet(*pair)
    settled = [(brain.last_change(), brain.home.read(SYSTEM, State.of).head) for brain in pair]
    for brain in pair:
        brain.sync()
    assert [(brain.last_change(), brain.home.read(SYSTEM, State.of).head) for brain in pair] == settled
    for brain in pair:
        assert broken(brain) == []
        text = "".join(each.content for each in sessions(brain))
        assert [text.count(each) for each in words] == [1] * len(words)


@pytest.mark.parametrize("began_together", [False, True])
@pytest.mark.parametrize("first", [0, 1])
def test_both_close_today_and_a_rewrite_of_either_shows(pair, began_together, first):
    if began_together:
        close(pair[0], "Together.")
        meet(*pair)
    close(pair[0], "One.")
    close(pair[1], "Other.")
    pair[first].sync()
    assert_whole(pair, ["One.", "Other."])
    assert pair[0].maintain(deep=True, check="broken_seal")["findings"] == []
    (session,) = sessions(pair[0])
    for words in ("One.", "Other."):
        pair[0].outside_edit(
            session.id, partial(Note.with_content, content=session.content.replace(words, "Else."))
        )
        meet(*pair)
        assert broken(pair[0]) == broken(pair[1]) == [(pair[0].today, "rewritten")]


def test_they_close_on_different_days_while_apart(pair):
    for brain in pair:
        brain.advance(days=9)
    meet(*pair)
    for day in range(2, 8):
        close(pair[day % 2], f"Day {day}.", date=f"2026-03-0{day}")
    assert_whole(pair, [f"Day {day}." for day in range(2, 8)])
    log = pair[0].home.read(SYSTEM, lambda view: view.first(Where(kinds=["log"], created="2026-03-04")))
    pair[0].as_owner(lambda tx: tx.delete(log.id))
    close(pair[1], "Later.")
    meet(*pair)
    assert broken(pair[0]) == broken(pair[1]) == [("2026-03-05", "chain_broken")]


@pytest.mark.parametrize("began_together", [False, True])
@pytest.mark.parametrize("culprit", [0, 1])
def test_a_merge_hides_no_rewrite(device, remote, began_together, culprit):
    pair = [device(name, remote) for name in "ab"]
    if began_together:
        close(pair[0], "Together.")
    meet(*pair)
    notes = [close(brain, "Said." if number == culprit else "Other.") for number, brain in enumerate(pair)]
    pair[culprit].outside_edit(
        notes[culprit], lambda note: note.with_content(note.content.replace("Said", "Else"))
    )
    meet(*pair)
    assert broken(pair[0]) == broken(pair[1]) != []


def test_a_block_that_is_put_into_a_sealed_file_shows(tea):
    close(tea, "One.")
    close(tea, "Two.")
    tea.sync()
    (file,) = (
        each for each in tea.vault.rglob(f"{tea.today}.md") if "type: session" in each.read_text("utf-8")
    )
    edit(file, "One.", f"One.\n\n## Addendum — 08:00\n\n### {IDENTITY}\n\nNever said.")
    tea.sync()
    assert broken(tea) == [(tea.today, "rewritten")]


@pytest.mark.parametrize("seed", range(3))
def test_any_order_of_closes_days_and_syncs_breaks_no_seal(pair, seed):
    chance, words = random.Random(seed), []
    for step in range(14):
        brain, act = chance.choice(pair), chance.choice(["close"] * 4 + ["sync"] * 3 + ["diary", "day"])
        if act == "close":
            words.append(f"Step {step}.")
            close(brain, words[-1])
        elif act == "diary":
            brain.diary(body=f"Note {step}.", identity=IDENTITY)
        elif act == "sync":
            brain.sync()
        for each in pair:
            each.advance(days=act == "day", milliseconds=100)
    assert_whole(pair, words)


def test_devices_that_end_the_same_days_without_a_close_break_no_seal(pair):
    for day in range(2):
        for number, brain in enumerate(pair):
            brain.start()
            brain.diary(body=f"Day {day} of {number}.")
        for brain in pair:
            brain.advance(days=1)
    for _ in range(3):
        for brain in pair:
            brain.home.end_days()
        meet(*pair)
        for brain in pair:
            assert broken(brain) == [] and brain.home.read(SYSTEM, seals.check).days >= 2
            brain.advance(days=1)
    assert [brain.home.read(SYSTEM, daily_log.days_to_end) for brain in pair] == [[], []]


@pytest.mark.parametrize("both", [False, True])
def test_a_day_with_a_private_entry_breaks_no_chain_on_the_other_device(device, remote, both):
    pair = [device(name, remote) for name in "ab"]
    meet(*pair)
    for number, brain in enumerate(pair[: 1 + both]):
        thread = brain.remember(kind="thread", title=f"Marker {number}", goal="Rest.", private=True)["noteId"]
        brain.revise(noteId=thread, body="Marker entry.", identity=IDENTITY)
    for day in range(2):
        for number, brain in enumerate(pair):
            close(brain, f"Day {day} of {number}.")
            brain.advance(days=1)
        assert_whole(pair, [f"Day {day} of 0.", f"Day {day} of 1."])
    assert SEAL_WITHHELD in history_of(remote) and "Marker" not in history_of(remote)


@pytest.mark.parametrize(
    ("began_together", "writes"), [(False, 0), (False, 11), (False, 12), (True, 0), (True, 2)]
)
def test_a_close_that_waited_for_trilium_joins_the_other_devices(trilium, copies, began_together, writes):
    one, other = pair = [copies(trilium, name) for name in "ab"]
    if began_together:
        close(one, "Together.")
    meet(*pair)
    trilium.fail_from(writes)
    assert one.close(summary="One.", identity=IDENTITY, force=True, backup=False)["pending"]
    trilium.heal()
    close(other, "Other.")
    assert_whole(pair, ["One.", "Other."])
    assert trilium.disagreements(one) == trilium.disagreements(other) == []


def test_a_seal_that_reached_trilium_by_half_is_finished(trilium, copies):
    brain = copies(trilium, "a")
    close(brain, "One.")
    patches = count()
    trilium.fault = lambda method, route: (
        "drop" if method == "PATCH" and "attributes" in route and next(patches) else None
    )
    assert brain.close(summary="Two.", identity=IDENTITY, force=True, backup=False)["pending"]
    trilium.heal()
    brain.sync()
    assert broken(brain) == [] and trilium.disagreements(brain) == []


def test_neither_an_adopted_tree_nor_an_erased_note_is_reported_as_deleted(device, remote):
    one, other = (device(name, remote) for name in "ab")
    meet(one, other)
    other.home.erase(other.note("Tea"))
    other.forget(noteId=other.note("Cake"), hard=True)
    assert [each["title"] for each in other.maintain(check="deleted")["findings"]] == ["Cake"]


def test_a_passage_that_is_erased_from_a_record_leaves_the_other_device_too(pair):
    one, other = pair
    close(one, "Tiles.\n\nInes Prado came.")
    one.advance(days=1)
    close(one, "Paint.")
    meet(one, other)
    erase(one, "Ines Prado")
    meet(one, other)
    for brain in pair:
        text = " ".join(each.content for each in sessions(brain))
        assert "Tiles" in text and "Prado" not in text and broken(brain) == []
