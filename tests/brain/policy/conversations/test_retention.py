from brain.caller import OWNER
from brain.policy.conversations import intake
from tests.support.transcripts import capture, chat, import_chats, said

# Today is 2 March, so ten days reach back to 20 February.
OLD, RECENT = chat("Old", "a", "b", day="2026-02-19"), chat("Recent", "c", day="2026-02-20")


def test_what_is_past_it_is_counted_and_not_taken_in_until_it_is_raised(brain):
    brain.home.store.conversation_days = 10
    saved = brain.home.write(OWNER, "capture", lambda tx: intake.prepare_and_keep(tx, OLD))
    assert (saved.added, saved.expired) == (0, 2)
    import_chats(brain.home, OLD, RECENT)
    assert said(brain.home) == {"Recent": ["c"]}
    brain.home.store.conversation_days = 11
    import_chats(brain.home, OLD, RECENT)
    assert said(brain.home).keys() == {"Old", "Recent"}


def test_old_turns_of_a_conversation_that_goes_on_are_taken_in(brain):
    brain.home.store.conversation_days = 10
    capture(brain.home, RECENT)
    capture(brain.home, chat("Recent", "late", day="2026-01-01"))
    assert set(said(brain.home)["Recent"]) == {"c", "late"}
