import pytest

from brain.caller import OWNER, Caller, Grant
from brain.errors import BrainError
from brain.transcript import Message, Project, Transcript
from tests.support.transcripts import capture, chat, import_chats, said


def limited(*domains, private=True, access="full", name="limited"):
    return Caller(name, name, Grant(access, frozenset(domains) or None, private))


def projects(brain):
    return {each.title: each.project for each in brain.home.read(OWNER, lambda v: v.conversations.find())}


def work(brain, title, path, remote=None):
    capture(brain.home, chat(title, title, project=Project(path, remote)))


def test_a_repeat_adds_only_what_is_new(brain):
    for texts in (["a", "b"], ["a", "b"], ["a", "b", "c"], ["a"]):
        import_chats(brain.home, chat("Tea", *texts))
    capture(brain.home, chat("Tea", "d"))
    assert said(brain.home) == {"Tea": ["a", "b", "c", "d"]}


@pytest.mark.parametrize("order", [(0, 1), (1, 0), (0, 1, 0), (1, 0, 1)])
def test_the_newer_branch_and_title_win_in_any_order(brain, order):
    exports = chat("Tea", "a", "b"), chat("Tea", "a", "retry", abandoned=["b"], title="Green tea")
    for number in order:
        import_chats(brain.home, exports[number])
    assert said(brain.home) == {"Green tea": ["a", "retry"]}


def test_a_branch_that_is_taken_up_again_comes_back(brain):
    import_chats(brain.home, chat("Tea", "a", "retry", abandoned=["b"]))
    import_chats(brain.home, chat("Tea", "a", "b", "c", abandoned=["retry"]))
    assert said(brain.home) == {"Tea": ["a", "b", "c"]}
    import_chats(brain.home, chat("Tea", "a", "retry", "d", abandoned=["b", "c"]))
    assert said(brain.home) == {"Tea": ["a", "retry", "d"]}


def test_a_resumed_copy_holds_only_its_own_turns(brain):
    capture(brain.home, chat("First", "a", "b", is_copied=True))
    capture(brain.home, chat("Resumed", "a", "b", "c", is_copied=True))
    assert said(brain.home) == {"First": ["a", "b"], "Resumed": ["c"]}


def test_odd_messages_are_kept_with_a_title_and_a_time(brain):
    texts = ["How do I\n  brew \ud83d tea?", " ", "a\0b"]
    messages = [Message(str(n), "user", text, [None, 10**18, -5][n]) for n, text in enumerate(texts)]
    capture(brain.home, Transcript("chatgpt", "odd", messages))
    assert said(brain.home) == {"How do I brew ? tea?": ["How do I\n  brew ? tea?", "a\ufffdb"]}
    [found] = brain.home.read(OWNER, lambda view: view.conversations.find())
    assert brain.clock.day(found.first_at) == brain.clock.day(found.last_at) == "2026-03-02"


def test_only_a_private_grant_sees_them_and_only_in_its_domains(brain):
    work(brain, "Shop", "/code/shop")
    work(brain, "Blog", "/code/blog")
    capture(brain.home, chat("Tea", "a"))
    assert said(brain.home, limited(private=False)) == said(brain.home, limited("shop", private=False)) == {}
    assert said(brain.home, limited("shop")) == {"Shop": ["Shop"]}
    for refused in (chat("Tea", "b"), chat("Blog", "b", project=Project("/code/shop"))):
        with pytest.raises(BrainError, match="domains"):
            capture(brain.home, refused, limited("shop"))


def test_a_client_that_may_only_add_cannot_drop_the_messages_of_another(brain):
    capture(brain.home, chat("Tea", "a", "b"))
    capture(brain.home, chat("Tea", "c", abandoned=["a"]), limited(access="write"))
    assert said(brain.home) == {"Tea": ["a", "b", "c"]}


def test_clones_share_a_project_and_namesakes_do_not(brain):
    work(brain, "first", "/home/job/app")
    work(brain, "namesake", "/home/play/app")
    work(brain, "pushed", "/home/job/app", "github.com/acme/app")
    work(brain, "clone", "/tmp/checkout", "github.com/acme/app")
    work(brain, "fork", "/home/job/app", "github.com/me/app")
    work(brain, "another repository", "/tmp/checkout", "github.com/acme/blog")
    work(brain, "its namesake", "/tmp/other", "github.com/other/blog")
    assert projects(brain) == dict.fromkeys(["first", "pushed", "clone", "fork"], "app") | {
        "namesake": "play/app",
        "another repository": "blog",
        "its namesake": "other/blog",
    }


def test_a_project_follows_its_renamed_domain(brain):
    work(brain, "before", "/code/app")
    brain.handoff(project="app", nextSteps=["Ship"])
    [domain] = brain.recall(query="*", kinds=["domain"])["results"]
    brain.revise(noteId=domain["id"], title="Shop")
    work(brain, "after", "/code/app")
    assert projects(brain) == {"before": "Shop", "after": "Shop"}
    assert said(brain.home, limited("shop")).keys() == {"before", "after"}
