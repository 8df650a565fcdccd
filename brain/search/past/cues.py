"""Whether a question asks for what no longer holds. A past tense alone does not."""

import re
from typing import NamedTuple

from brain.search.text.words import fold


class Cue(NamedTuple):
    is_sure: bool  # otherwise it may be about an event: "what did I eat before the flight?"
    words: str  # that say so, and so do not name the subject


def _pattern(*alternatives: str) -> re.Pattern[str]:
    # Folding would change an escape's case, so only the letters outside ASCII are folded.
    source = re.sub(r"[^\x00-\x7f]+", lambda found: fold(found[0]), "|".join(alternatives))
    return re.compile(rf"(?<![^\W\u3040-\u9fff])(?:{source})(?![^\W\u3040-\u9fff])")


_END = r"(?=\s*(?:[?.!,;]|$))"
_SURE = _pattern(
    # English
    r"previous(?:ly)?|former(?:ly)?|originally|initially|at first|back then|in the past(?! \w)|no longer|any ?more",
    r"(?<!\bis )(?<!\bare )(?<!\bbe )(?<!\bget )(?<!\bgot )(?<!\bam )used to|did(?:n't)?(?= (?:\S+ ){1,5}use to)",
    r"(?<=\bmy )old|(?<=\bour )old|(?<=\bthe )old|(?<=\bhis )old|(?<=\bher )old|(?<='s )old|(?<=\btheir )old|^old",
    r"(?:my|our|the|his|her|their) (?:earlier|prior|original|past)(?! (?:few|\d|day|week|month|year))",
    r"over (?:time|the years)|history of (?:my|our)",
    rf"before(?={_END}| (?:that|this|then|now){_END})|prior to (?:that|this)|earlier{_END}",
    # German
    r"früher(?:e[mnrs]?)?|vorherige[mnrs]?|vorige[mnrs]?(?! (?:woche|monat|jahr))|ehemal(?:s|ige[mnrs]?)|damals",
    r"damalige[mnrs]?|ursprünglich(?:e[mnrs]?)?|bisherige[mnrs]?|zuvor",
    r"(?:mein|unser|sein|ihr|d)(?:e[mnrs]?|ie|as)? alte[mnrs]?",
    # French
    r"autrefois|auparavant|jadis|anciennement|précédemment|précédente?s?|ancien(?:ne)?s?",
    rf"à l'(?:époque|origine)|avant{_END}",
    # Spanish, Portuguese and Italian
    r"anteriormente|anterior(?:es)?|antigu?amente|antigu?[oa]s?|solía(?:mos|n|s)?|costumava(?:m|mos)?|originalmente",
    r"en el pasado|no passado|in passato|in precedenza|precedent(?:emente|[ei])|un tempo|vecchi[oa]|originariamente",
    # Dutch
    r"vroegere?|voorheen|voormalige?|vorige(?! (?:week|maand|jaar|woche))|oorspronkelijke?|destijds",
    r"(?:mijn|onze|ons) oude",
    # Russian
    r"раньше|ранее|прежде(?! (?:чем|всего))|прежн\w+|предыдущ\w+|бывш\w+|изначально|первоначальн\w+",
    r"до этого|когда-то",
    r"прошл(?:ый|ая|ое|ые|ого|ой|ом|ую|ых)(?! (?:недел|месяц|год|раз|выходн))|стар(?:ый|ая|ое|ые|ого|ой|ом|ую|ых)",
    # Chinese and Japanese
    "以前|之前|原来|原來|曾经|曾經|从前|從前|过去|過去|昔|かつて|前の",
)
# These ask about the past only with a past tense.
_BEFORE = _pattern(
    r"before|prior to|until|ever|changed?|replaced?|switch(?:ed)?",
    r"vor(?:her)?|davor|bevor|jemals|geändert|gewechselt|avant|changé|antes|alguna vez|cambi[éó]|cambiado",
    r"prima|voordat|eerder|hiervoor|до|перед|(?:с|из|по)меня?и?л\w*",
)
_BARE = _pattern(r"vorher|davor|antes(?! d[eoa]l?\b)|prima(?= ?\?|$)|eerder|hiervoor")
_PAST_TENSE = _pattern(
    r"did|were|had|ha(?:s|ve) .*(?:changed|ever)|have (?:i|we) \w+ed|^(?:\w+ ){1,3}was|war(?:en)?|hatten?|wurden?",
    r"\w{3,}te (?:ich|wir)|ha(?:be|ben|t) .*ge\w+(?:t|en)",
    r"\w{2,}(?<!\bf)(?<!\bv)(?<!\bs)ai(?:s|t|ent)|\w{2,}(?:aba|ava|avo)(?:mos|n|m)?|(?:av|viv|fac)ev[oa]",
    r"(?:ai|avons|a) .*changé|cambi[éó]|(?:he|ha|hemos) \w+[ai]do|era(?:n|m)?|ero",
    r"(?<!\bla )(?<!\bmi )(?<!\buna )\w{2,}(?<![ae]r)ía(?:mos|n)?|quería|tinha",
    r"\w{2,}[dt]e (?:ik|we|wij)|waren|hadden|[а-я]+[аеиыя]л[аио]?(?:сь|ся)?",
)
# Advice is about what is to come, whatever else the question says.
_ADVICE = _pattern(
    r"should|shall|must|need to|have to|soll(?:te|en)?|muss|müssen|dois|doit|faut|debo|debe",
    r"tengo que|devo|moet|нужно|надо",
)
_PRESENT = _pattern(
    r"(?<!before )now|currently|current|nowadays|these days|jetzt|aktuell\w*|maintenant|actuel\w*",
    r"ahora|actual\w*|сейчас|теперь",
)


def looks_back(text: str) -> bool:
    """Whether it has a past tense, and no word for today."""
    folded = fold(text)
    return _PAST_TENSE.search(folded) is not None and not _PRESENT.search(folded)


def of(text: str) -> Cue | None:
    folded = fold(text)
    is_past = _PAST_TENSE.search(folded) is not None
    if _ADVICE.search(folded) and not is_past:
        return None
    if found := _SURE.findall(folded) or (is_past and _BARE.findall(folded)):
        return Cue(not _PRESENT.search(folded), " ".join(found))
    if is_past and (found := _BEFORE.findall(folded)):
        return Cue(False, " ".join(found))
    return None
