"""What was stated in conversations: the sentences that answer a prompt, and those that changed them later."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from brain.policy.cues import english
from brain.policy.cues.prompt import (
    LEAST_WEIGHT,
    Ask,
    content,
    has_name,
    is_question,
    sentences,
    stems_of,
    weight,
)
from brain.search.query import Term
from brain.store import View
from brain.store.conversations.reader import Among, Conversation
from brain.store.conversations.search import ANY, Chunk, Scope
from brain.transcript import Speaker

_LISTED = 2000  # chunks whose project is looked up
_READ = 40_000  # characters
_LONGEST = 300  # characters, up to which a sentence brings the next with it
_LONGEST_SUBJECT = 9  # words
_LONGEST_RULE = 200  # characters; a longer sentence is about more than one thing
_NEXT_MESSAGES = 4  # in which "Sorry, I meant…" is about this one
_RARE = 12  # chunks
_OVERLAP = 0.3
_NEARLY_ALL = 0.8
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
    def tells_of_change(self) -> bool:
        return bool(
            english.ORDERED_CHANGE.match(self.text)
            or (english.CHANGE.search(self.text) and not self.is_order)
        )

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
        needed = weight(term for term in terms if term.stems not in ask.kinds)
        least = min(1, needed) if ask.is_question or any(term.named for term in terms) else LEAST_WEIGHT
        found = self._read({key: score for key, score in scores.items() if score >= least})
        return [
            each
            for each in found
            if (self.news(each.stems) or (ask.is_question and not ask.is_open)) and _answers(ask, each)
        ]

    def changes(self, stems: str, since: int, speaker: Speaker = "user") -> list[Statement]:
        """What was said from this moment on that may have outdated a text, in whatever words it was asked about.

        It takes less than an answer does: a false alarm costs a line, and a miss gives a stale fact.
        """
        told = content(stems) - english.EVERYDAY
        holders = {stem: self._search.holding(speaker, [english.alike(stem)]) for stem in told}
        names = {stem for stem in self.news(stems) & told if len(holders[stem]) <= _RARE}
        scores = Counter(key for stem, keys in holders.items() for key in keys * (1 + (stem in names)))

        def is_change(later: Statement) -> bool:
            telling = content(stems_of(english.CHANGE.sub("", later.text))) - english.EVERYDAY
            shared = {stem for stem in told if telling & english.alike(stem)}
            fewest = min(len(told), len(telling))
            # Any two long sentences share a word or two.
            if later.stems in stems or not shared or len(shared) < _OVERLAP * fewest:
                return False
            is_asked = self._ask.share(later.stems) >= 0.5
            if later.tells_of_change:
                return is_asked or (2 * len(shared) >= fewest and (len(shared) >= 2 or bool(shared & names)))
            old, new = _numbers(stems), _numbers(later.stems)
            if later.firmness < 0:
                return False
            if len(shared) < 2:  # only a long number of the same length can be its new value
                lengths = {len(each) for each in old if len(each) > 2}
                is_named = bool(shared & (names | self._asked))
                return is_named and any(each.isdigit() and len(each) in lengths for each in new - old)
            is_restated = later.firmness > 0 and 0 < len(telling - shared) < len(shared)
            return (is_asked or 2 * len(shared) > fewest) and (is_restated or bool(old and new - old))

        return [each for each in self._read(scores, Scope(since=since)) if is_change(each)]

    def retractions(self, statement: Statement) -> list[Statement]:
        """What the user said next, if it begins as a correction does: it need share no word."""
        chunks = [statement.chunk, *self._search.following(statement.chunk, _NEXT_MESSAGES)]
        said = (each for chunk in chunks if chunk.speaker == "user" for each in self._statements(chunk))
        return [each for each in said if each.order > statement.order and _retracts(each, statement)]

    def _read(self, scores: Mapping[int, float], scope: Scope = ANY) -> Iterator[Statement]:
        """Of the best chunks: among equals the short ones, which state where the long ones paste, and then the new."""
        chunks = self._search.chunks(sorted(scores, key=lambda key: (-scores[key], -key))[:_LISTED], scope)
        self._load({chunk.conversation for chunk in chunks})
        allowed = [
            each
            for each in chunks
            if self._ask.is_personal or self._is_in_scope(self._conversations[each.conversation].domain)
        ]
        allowed.sort(key=lambda chunk: (-scores[chunk.id], chunk.size > _LONGEST, -chunk.at))
        texts: set[str] = set()
        room = _READ
        for chunk in allowed:
            if room > 0 and (text := self._search.text(chunk)[0]) not in texts:
                texts.add(text)
                room -= chunk.size
                yield from filter(self._applies, self._statements(chunk, text))

    def _applies(self, statement: Statement) -> bool:
        """Another project's "staging database" is not this one's, but "my key" is the same in all."""
        return self._is_in_scope(statement.conversation.domain) or bool(
            english.PERSONAL.search(statement.text)
        )

    def _load(self, keys: Collection[int]) -> None:
        found = self._view.conversations.find(Among(keys=set(keys).difference(self._conversations)))
        self._conversations.update((each.key, each) for each in found)

    def _statements(self, chunk: Chunk, text: str | None = None) -> Iterator[Statement]:
        stated: list[str] = []
        for sentence in sentences(text or self._search.text(chunk)[0]):
            sentence = english.REASON.sub(r"\1", english.TELLING.sub(r"\1", sentence))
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
    """A question takes a statement that holds most of it. Any prompt takes a firm one about a thing that it names."""
    text, stems = statement.text, statement.stems
    # Outside a project, years of chats touch on every subject.
    is_near = ask.is_own or statement.conversation.domain is not None
    is_told = statement.chunk.speaker == "user" and not (statement.is_order or statement.is_passing)
    if is_told and is_near and ask.is_all_in(stems) and (statement.firmness or weight(ask.held(stems)) >= 1):
        return True
    if statement.firmness >= 0 and ask.is_answered_by(statement.context):
        held = ask.held(stems)
        is_close = has_name(held) or ask.shares_phrase(stems) or len(held) >= _OVERLAP * len(content(stems))
        is_ample = weight(held) > 2 and ask.share(statement.context) >= _NEARLY_ALL
        if statement.chunk.speaker == "assistant":
            return weight(held) >= 2 and (is_close or is_ample) and bool(english.REPORT.search(text))
        is_plain = statement.firmness > 0 and ask.share(stems) == 1 and ask.shares_phrase(stems)
        is_near &= statement.firmness > 0 or statement.conversation.domain is not None
        return (is_near and is_close) or is_ample or is_plain
    if statement.firmness < 1 or not is_told:
        return False
    if len(text) > _LONGEST_RULE or not (is_near or english.LASTING.search(text)):
        return False
    if statement.firmness >= 2 and ask.shares_identifier(stems):
        return True
    if english.RULE.search(text) and ask.shares_phrase(stems, 2):
        return True
    verb = english.VERB.search(text)
    subject = _SUBJECT_OPENING.sub("", text[: verb.start()]) if verb else ""
    return len(subject.split()) <= _LONGEST_SUBJECT and ask.names(stems_of(subject))


def _retracts(later: Statement, statement: Statement) -> bool:
    """A mere "No, …" is more often about the work in between."""
    is_related = english.VALUE.search(later.text) or content(later.stems) & content(statement.stems)
    is_plain = english.RETRACTION.search(later.text) or english.PRONOUN.match(later.text.partition(" ")[2])
    return bool(is_plain or is_related) and any(
        sign.search(later.text) for sign in (english.RETRACTION, english.SECOND_THOUGHT)
    )


def _numbers(stems: str) -> set[str]:
    return {stem for stem in stems.split() if stem[0].isdigit()}
