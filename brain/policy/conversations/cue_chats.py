"""What was stated in conversations: the sentences that answer a prompt, and those that changed them later."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from brain.policy.conversations import cue_english as english
from brain.policy.conversations.cue_prompt import LEAST_WEIGHT, Ask, content, is_question, sentences, stems_of
from brain.search.query import Term
from brain.store import View
from brain.store.conversations.reader import Among, Conversation
from brain.store.conversations.search import Chunk, Scope
from brain.transcript import Speaker

_LISTED = 2000  # chunks whose project is looked up
_READ = 40_000  # characters
_LONGEST = 300  # characters, up to which a sentence brings the next with it
_LONGEST_SUBJECT = 9  # words
_NEXT_MESSAGES = 4  # in which "Sorry, I meant…" is about this one
_RARE = 12  # chunks
_SUBJECT_OPENING = re.compile(r".*(?:[,:;]|\bthat\b|\bFYI\b)", re.IGNORECASE)


class Statement(NamedTuple):
    order: tuple[int, int, int, int]  # rises with time
    chunk: Chunk
    conversation: Conversation
    text: str  # a sentence, with any that go on about "it"
    stems: str
    sequel: str  # what the message states next

    @property
    def context(self) -> str:
        """With the name of its project, which goes without saying."""
        return self.stems + stems_of(self.conversation.domain or "")

    @property
    def is_order(self) -> bool:
        return bool(english.ORDER.match(self.text)) and not english.RULE.search(self.text)

    @property
    def firmness(self) -> int:
        """How many signs it has of a fact that lasts."""
        signs = (english.RULE, english.LASTING, english.VALUE)
        return sum(bool(sign.search(self.text)) for sign in signs) - self.is_order - self.is_passing

    @property
    def is_passing(self) -> bool:
        return bool(english.PASSING.search(self.text))


class Chats:
    def __init__(self, view: View, ask: Ask, is_in_scope: Callable[[str | None], bool]) -> None:
        self._view, self._search, self._ask, self._is_in_scope = view, view.said, ask, is_in_scope
        self._conversations: dict[int, Conversation] = {}

    @cached_property
    def _asked(self) -> set[str]:
        return content(stems_of(self._ask.text)).union(*(term.forms for term in self._ask.query.terms))

    def news(self, stems: str) -> set[str]:
        """What a text adds to the prompt."""
        return content(stems) - self._asked

    def answers(self, speaker: Speaker) -> list[Statement]:
        ask, terms = self._ask, self._ask.query.terms
        scores: dict[int, float] = {}
        pairs = [Term(f"{first.stems} {second.stems}", "", 0.1) for first, second in pairwise(terms)]
        for term in (*terms, *pairs):
            for chunk_id in self._search.holding(speaker, [term.forms]):
                scores[chunk_id] = scores.get(chunk_id, 0) + term.weight
        least = 1 if ask.is_narrow(terms) else LEAST_WEIGHT
        found = self._read({key: score for key, score in scores.items() if score >= least})
        return [each for each in found if self.news(each.stems) and _answers(ask, each)]

    def changes(self, stems: str, since: int, speaker: Speaker = "user") -> list[Statement]:
        """What was said from this moment on that may have outdated a text, in whatever words it was asked about."""
        told = content(stems) - english.EVERYDAY
        holders = {
            stem: self._search.holding(speaker, [english.alike(stem)], Scope(since=since)) for stem in told
        }
        names = {
            stem
            for stem in self.news(stems) & told
            if len(self._search.holding(speaker, [[stem]], most=_RARE)) < _RARE
        }
        scores = Counter(
            chunk_id for stem, ids in holders.items() for chunk_id in ids * (1 + (stem in names))
        )

        def is_change(later: Statement) -> bool:
            held = content(later.stems)
            shared = {stem for stem in told if held & english.alike(stem)}
            if not held - content(stems) or (later.is_order and not english.VALUE.search(later.text)):
                return False
            if english.CHANGE.search(later.text) and not later.is_order:
                return (
                    bool(shared & names)
                    or len(shared) >= 2
                    or (bool(shared) and self._ask.share(later.stems) >= 0.5)
                )
            return len(shared) >= 2 and later.firmness >= 0 and _has_other_number(later.stems, stems)

        return [each for each in self._read(scores) if is_change(each)]

    def retractions(self, statement: Statement) -> list[Statement]:
        """What the user said next, if it begins as a correction does: it need share no word."""
        chunks = [statement.chunk, *self._search.following(statement.chunk, _NEXT_MESSAGES)]
        said = (each for chunk in chunks if chunk.speaker == "user" for each in self._statements(chunk))
        return [
            each for each in said if each.order > statement.order and english.RETRACTION.search(each.text)
        ]

    def _read(self, scores: "dict[int, float] | Counter[int]") -> Iterator[Statement]:
        """Of the best chunks: among equals the short ones, which state where the long ones paste, and then the new."""
        chunks = self._search.chunks(sorted(scores, key=lambda key: (-scores[key], -key))[:_LISTED])
        self._load({chunk.conversation for chunk in chunks})
        allowed = [
            each for each in chunks if self._is_in_scope(self._conversations[each.conversation].domain)
        ]
        allowed.sort(key=lambda chunk: (-scores[chunk.id], chunk.size > _LONGEST, -chunk.at))
        texts: set[str] = set()
        room = _READ
        for chunk in allowed:
            if room > 0 and (text := self._search.text(chunk)[0]) not in texts:
                texts.add(text)
                room -= chunk.size
                yield from self._statements(chunk, text)

    def _load(self, keys: Collection[int]) -> None:
        found = self._view.conversations.find(Among(keys=set(keys).difference(self._conversations)))
        self._conversations.update((each.key, each) for each in found)

    def _statements(self, chunk: Chunk, text: str | None = None) -> Iterator[Statement]:
        stated: list[str] = []
        for sentence in sentences(text or self._search.text(chunk)[0]):
            sentence = english.TRAILING_REQUEST.sub("", sentence) if sentence.endswith("?") else sentence
            if is_question(sentence) or english.IGNORANCE.search(sentence):
                continue
            if stated and english.PRONOUN.match(sentence) and len(stated[-1] + sentence) < _LONGEST:
                stated[-1] += f" {sentence}"
            else:
                stated.append(sentence)
        for position, (own, following) in enumerate(pairwise([*stated, ""])):
            goes_on = following and len(own + following) < _LONGEST and not english.ORDER.match(following)
            order = (chunk.at, chunk.message, chunk.start, position)
            conversation = self._conversations[chunk.conversation]
            yield Statement(
                order, chunk, conversation, own, stems_of(own), f" {following}" if goes_on else ""
            )


def _answers(ask: Ask, statement: Statement) -> bool:
    """A question takes any statement that holds most of it. Other prompts take only firm ones about what they name."""
    text = statement.text
    if statement.firmness >= 0 and ask.is_answered_by(statement.context):
        return True
    if (
        statement.firmness < 1
        or statement.is_order
        or statement.is_passing
        or statement.chunk.speaker != "user"
    ):
        return False
    if ask.shares_identifier(statement.stems) or (
        english.RULE.search(text) and ask.shares_phrase(statement.stems)
    ):
        return True
    verb = english.VERB.search(text)
    subject = _SUBJECT_OPENING.sub("", text[: verb.start()]) if verb else ""
    return len(subject.split()) <= _LONGEST_SUBJECT and ask.names(stems_of(subject))


def _has_other_number(later: str, earlier: str) -> bool:
    new, old = ({stem for stem in each.split() if stem[0].isdigit()} for each in (later, earlier))
    return bool(old and new - old)
