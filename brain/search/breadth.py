"""Whether a question has many answers: it asks for a list, a count, a summary or an order of events."""

import re
from dataclasses import replace

from brain.search.query import Breadth, Query
from brain.search.text.words import fold, words


def _pattern(*alternatives: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{fold('|'.join(alternatives))})\b")


# A line each for English, German, French, Spanish and Russian. What matches only frames the request.
_IN_ORDER = _pattern(
    r"in (?:(?:what|which|date) )?order(?! (?:to|for|that))|the order (?:in which|of events)|sequence of events"
    r"|chronolog\w+|timeline(?= of)|(?:walk|take) me through|over time",
    r"der reihe nach|(?:welcher|zeitlicher) reihenfolge|zeitleiste|im laufe der zeit",
    r"dans (?:l['’]|quel )ordre|retrace[rz]?|au fil du temps",
    r"(?:en|por) (?:qué )?orden|cronolog\w+|a lo largo del tiempo",
    r"по порядку|в каком порядке|хронолог\w+",
)
_SUMMARY = _pattern(
    r"summari[sz]e|(?:summary|overview|rundown)(?= of)|recap|sum up|everything(?= (?:about|on|i|we|you)\b)",
    r"zusammenfassen|fasse?(?= .+ zusammen)"
    r"|(?:zusammenfassung|überblick)(?= (?:über|von|zu|de[rs]|mein))|alles(?= (?:über|zu))",
    r"résume[rz]?(?=[- ](?:moi|l[ea]s?|m(?:on|a|es)|de|du|des)\b)|récapitul\w+|le point(?= sur)|tout(?= (?:sur|ce qu))",
    r"resum(?:e|en|ir)(?= (?:el|la|los|las|mis?|del?)\b)|resúmeme|^repasa|todo(?= (?:sobre|lo que))",
    r"подытож\w+|резюмируй\w*|подведи\w* итог\w*|кратко|вс[её](?= (?:о|об|про) )",
)
_LIST = _pattern(
    r"(?:^|(?<=you )|(?<=please ))list|(?<=a )list(?= of)|enumerate"
    r"|all(?= (?:of|my|our|the|his|her|their)\b)|^(?:all|every)|(?:^name )?everyone",
    r"^liste|auflisten|aufzählen|^zähle?(?= .+ auf)|(?:alle|sämtliche)(?! (?:\d|zwei|drei|paar))",
    r"liste(?= des?\b)|lister|listez|énumère|énumérez|tou(?:te)?s(?= (?:les|mes|nos|ses)\b)",
    r"^lista|(?<=una )lista|enumera|tod[oa]s(?= (?:los|las|mis|sus|nuestr[oa]s)\b)",
    r"перечисл(?:и|ите|ить)|(?:^|(?<=составь ))список|вс(?:е|ех)(?= (?:мои|наши))|^все",
)
# A count, or a plural after "which". These words stay, since one of them may be the subject.
_SEVERAL = _pattern(
    r"how many|(?:which|what)(?: \w+)? \w{2,}[a-hj-rtv-z]s(?= (?:have|has|had|do|does|did|are|were)\b)"
    r"|(?:what|which|who) (?:are|were)|so far",
    r"wie ?viele|welche[n]? \w+(?= (?:habe|haben|hatte|hatten|war|waren|sind|gibt)\b)"
    r"|(?:welche|was für) \w+e[nr]?|alles",
    r"combien de|quel(?:le)?s",
    r"cuánt[oa]s|cuáles|quiénes|^qué \w+[aeo]s",
    r"сколько раз|каки[ех]",
)
_KINDS: tuple[tuple[Breadth, re.Pattern[str]], ...] = (
    ("order", _IN_ORDER),
    ("summary", _SUMMARY),
    ("list", _LIST),
)


def noted(query: Query) -> Query:
    """With its `breadth`, and without the words that ask for it, unless they are all that it has."""
    if query.is_exact:
        return query
    text = fold(query.text).lstrip("¿¡")
    asked = {kind: found for kind, pattern in _KINDS if (found := pattern.findall(text))}
    if not asked:
        return replace(query, breadth="list") if query.is_question and _SEVERAL.search(text) else query
    framing = {word for found in asked.values() for each in found for word in words(each)}
    kept = [term for term in query.terms if fold(term.word) not in framing]
    if not (query.days or any(term.is_essential for term in kept)):
        return query
    return replace(query, terms=kept, breadth=next(iter(asked)), is_question=True)
