"""What the prompt hook recalls."""

from brain.caller import OWNER
from brain.policy.conversations.cues import cues
from brain.transcript import Project

SHOP = Project("/code/shop", "github.com/acme/shop")
FACT = "Our staging database is called heron and runs on port 5544."
QUESTION = "What port does our staging database run on?"


def cue(brain, prompt=QUESTION, *, project=SHOP, session="now", shown=(), caller=OWNER):
    return brain.home.read(
        caller, lambda view: cues(view, prompt=prompt, project=project, session=session, shown=shown)
    )


def test_a_note_is_recalled_once_with_its_id_and_date(brain):
    client = brain.client("claude")
    note = client.note("Environments", FACT)
    first = client.hook_prompt(prompt=QUESTION, path=SHOP.path, remote=SHOP.remote)
    assert f"{note}, Environments, {brain.today}: “{FACT}”" in first["text"]
    assert cue(brain, shown=first["shown"]) == {"text": "", "shown": []}
    assert not cue(brain, "Run the tests")["text"]
