"""What English wording shows about a message, or about a question on past conversations."""

import re
from dataclasses import replace

from brain.search.query import Query
from brain.search.text.english import stems

# A rule or a preference holds beyond the moment at which it was said.
STANDING = re.compile(
    r"(?:^|[.!?]\s+|\bplease\s)(?:always|never|from now on)\b|\bI (?:\w+ )?(?:prefer|like|dislike|hate|love)\b",
    re.I,
)
RETRACTION = re.compile(
    r"\W*(?:(?:oh|ah|hm+|ok|okay)\W+)?(?:no[,.!]|(?:actually|correction|sorry|wait|oops|nope|never ?mind|instead"
    r"|scratch that|forget that|i meant|on second thoughts?|make (?:that|it)|change of plans?)\b)",
    re.I,
)
ASKS_OF_ASSISTANT = re.compile(
    r"\b(?:did|have|had) (?:you|claude|chatgpt|the assistant)\b|\byou (?:\w+ed|said|told|gave|wrote)\b"
    r"|\byour\b|\bsummar[yi]|\brecap\b",
    re.I,
)
# These speak of the talk itself, or of the reply that is wanted. Alone, they are the subject.
_ABOUT_TALK = """
    conversation chat discussion talk summary summarize summarise recap overview comprehensive brought aspect
    different across throughout help suggest recommend ask mention
"""
_ABOUT_REPLY = re.compile(
    r"\b(?:in (?:what |which )?|the )(order)\b(?= in which| did| how|\W*$|[?.,])|\b(walk) me through\b|\bover (time)\b"
    r"|(?:^|\byou |\bplease )(list)\b|\b(?:our|my) (sessions|messages)\b"
    r"|\b(\d+|two|three|four|five|six|seven|eight|nine|ten) (items|points|bullets|sentences)\b|\b(only)\b",
    re.I,
)


def of_subject(query: Query) -> Query:
    """A copy without the words that only frame the request."""
    found = (word for match in _ABOUT_REPLY.findall(query.text) for word in match if word)
    framing = set(stems([*_ABOUT_TALK.split(), *map(str.lower, found)]))
    terms = [replace(term, variants=dict(term.variants)) for term in query.terms]
    kept = [term for term in terms if term.quoted or term.stems not in framing]
    return replace(query, terms=kept if query.days or any(term.is_essential for term in kept) else terms)
