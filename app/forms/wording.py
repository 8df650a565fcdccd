"""Refusals in words for a person. The brain words them for a model, with tools' and arguments' names."""

import re

from auth.errors import AuthError
from brain.errors import BrainError, Unavailable
from brain.hints import Hint


class Refusal(BrainError):
    """Worded for the person by a page, and shown as it is."""

    def __init__(self, detail: str, hint: str = "", code: str = "invalid_value") -> None:
        super().__init__(code, detail, hint)


# The arguments that a form's field stands for, as the person knows them.
_FIELDS = {
    **{name: name for name in ("title", "text", "domain", "goal", "name", "thread", "outcome", "priority")},
    "body": "text",
    "due": "due date",
    "expires": "expiry",
    "query": "search",
    "repeat": "rule to repeat by",
    "since": "start",
}
_NAMES = "|".join(_FIELDS)
_MISSING = re.compile(rf"(?:.* needs )?({_NAMES})(?:, and it cannot be blank| is required| is blank)\.")
_LEADING = re.compile(rf"({_NAMES})(?= (?:is|has|cannot|must) )")
_SENTENCE_END = re.compile(r"(?<=[.?]) +")
_FOR_A_MODEL = re.compile(
    r"`|\w\(|\w=|\b[a-z]{2,}[A-Z]|\b[a-z]+_[a-z]|\b(?:calls?|arguments?|ids?|body|mode|the user|[Tt]his connection)\b"
)
# Advice is dropped more readily than a reason, which may quote a title.
_ADVICE_FOR_A_MODEL = re.compile(
    r"^[a-z]|[{\[]|(?i:\b(?:repeat|pass|leave out|leaving out|owner)\b)|\b(?:one|more) of\b|\bfrom \w+\.$"
    r"|^(?:Give|Use|Add|Correct|Shorten|Set|Or give|Or use) "
    r"(?!(?:an?|the|it|its|them|another|two|fewer|only|more)\b)[a-z]"
)
_REASONS = {
    "not_found": "That is not there. It may have been removed.",
    "missing_param": "Something that is needed was left empty.",
    "already_exists": "Something has that name already.",
    "version_conflict": "It was changed after you opened this page.",
    "conflicting_params": "Those choices do not go together.",
    "too_large": "That is too long.",
    "forbidden": "That is not allowed.",
}


def worded(error: BrainError | AuthError) -> tuple[str, str]:
    """The reason, and the advice if any suits a person."""
    if isinstance(error, Refusal | AuthError):
        return error.detail, error.hint
    if missing := _MISSING.fullmatch(error.detail):
        return f"Fill in the {_FIELDS[missing[1]]}.", ""
    first, *rest = _SENTENCE_END.split(re.sub(r"(?<=\b[Tt]he )body\b", "text", error.detail))
    if leading := _LEADING.match(first):
        first = f"The {_FIELDS[leading[1]]}{first[leading.end() :]}"
    if re.match(r"[a-z]+\b", first) or _FOR_A_MODEL.search(first):
        cause = "just now" if isinstance(error, Unavailable) else "with what was given"
        first = _REASONS.get(error.code, f"That cannot be done {cause}.")
    hint = error.hint.within(lambda _: False) if isinstance(error.hint, Hint) else error.hint
    advice = (each for each in _SENTENCE_END.split(plain(hint)) if not _ADVICE_FOR_A_MODEL.search(each))
    return f"{first} {plain(' '.join(rest))}".strip(), " ".join(advice).strip()


def plain(text: str) -> str:
    """Without notes' ids, and without the sentences that speak of tools."""
    sentences = _SENTENCE_END.split(re.sub(r" \[\w{12}\]", "", text))
    return " ".join(each for each in sentences if not _FOR_A_MODEL.search(each))
