"""Nothing that is written for a model reaches the person."""

import ast
import re

import pytest
from selectolax.lexbor import LexborHTMLParser

from app.forms.wording import worded
from brain.errors import BrainError, Unavailable
from brain.hints import needing
from tests.app.pages.test_access import every_route
from tests.support.server import ROOT

FOR_A_MODEL = re.compile(
    r"`|\w\(|=|[a-z]{2}[A-Z]|[a-z]_[a-z]|\b(call|argument|body|Repeat|with domain)\b|^[a-z]"
)


def text_of(node):
    if isinstance(node, ast.JoinedStr):
        return "".join(each.value if isinstance(each, ast.Constant) else "T" for each in node.values)
    if isinstance(node, ast.Call) and getattr(node.func, "id", "") in ("joined", "needing"):
        return " ".join(map(text_of, node.args[node.func.id == "needing" :]))
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else ""


def refusals():
    for folder in ("brain/policy", "brain/store", "brain/document", "app/toolkit", "app/pages"):
        for file in (ROOT / folder).rglob("*.py"):
            for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
                if (
                    isinstance(node, ast.Call)
                    and getattr(node.func, "id", "") == "BrainError"
                    and node.args[2:]
                ):
                    yield BrainError(*map(text_of, node.args[:3]))


def test_every_refusal_in_the_source_is_fit_for_a_person():
    found = [each for each in refusals() if each.detail]
    assert sum(bool(FOR_A_MODEL.search(each.hint)) for each in found) > 30
    for error in found:
        reason, advice = worded(error)
        assert reason and not FOR_A_MODEL.search(reason) and not FOR_A_MODEL.search(advice), error.detail


@pytest.mark.parametrize("junk", ["", "x" * 3000])
def test_every_form_refuses_in_a_persons_words(owner, junk):
    owner.sign_in()
    names = ["title", "body", "text", "name", "domain", "note", "due", "expires", "since", "client"]
    fields, alerts = dict.fromkeys(names, junk) | {"kind": "information", "csrf": owner.csrf}, []
    for method, path in every_route(owner):
        response = owner.http.request(method, path, **{"params" if method == "GET" else "data": fields})
        alerts += [each.text().strip() for each in LexborHTMLParser(response.text).css("[role=alert]")]
    assert len(alerts) > 5 and not [each for each in alerts if FOR_A_MODEL.search(each)]


@pytest.mark.parametrize(
    ("detail", "hint", "shown"),
    [
        (
            "information needs domain, and it cannot be blank.",
            "Repeat the call with domain.",
            "Fill in the domain.",
        ),
        ("due is not a date.", "Write YYYY-MM-DD.", "The due date is not a date. Write YYYY-MM-DD."),
        (
            "Tea (green) exists.",
            "Choose another title. Or use read(ids).",
            "Tea (green) exists. Choose another title.",
        ),
        ("iPhone is closed.", needing("recover", "Bring it back."), "iPhone is closed."),
    ],
)
def test_what_a_person_can_use_is_kept(detail, hint, shown):
    assert " ".join(worded(BrainError("invalid_value", detail, hint))).strip() == shown


def test_a_failure_of_the_server_is_not_blamed_on_the_form():
    error = Unavailable(
        "storage_unavailable", "There is no schema brainllm_transfers.", "Restart the server."
    )
    assert worded(error) == ("That cannot be done just now.", "Restart the server.")
