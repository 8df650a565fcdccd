"""What search knows of languages other than English: their grammar words, and how to tell that a text is in one."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

from brain.search.text.english import STOP_WORDS, stems
from brain.search.text.words import fold, is_unspaced, parts, spelled_words, words


class Grammar(NamedTuple):
    words: frozenset[str]
    asks: bool
    languages: list[str]


class Language(NamedTuple):
    name: str  # Snowball's
    asking: frozenset[str]
    grammar: frozenset[str]  # the question words too
    letters: str  # that are a sign of it
    script: str  # as Unicode names it
    affixes: list[re.Pattern[str]]  # that Snowball leaves on
    compounds: bool  # whether it writes them as one word
    has_stemmer: bool


def _set(listed: str) -> frozenset[str]:
    return frozenset(fold(listed).split())


def _language(
    name: str,
    asking: str,
    others: str,
    letters: str = "",
    *,
    script: str = "LATIN",
    affixes: str = "",
    compounds: bool = False,
    has_stemmer: bool = True,
) -> Language:
    grammar, patterns = _set(f"{asking} {others}"), list(map(re.compile, affixes.split()))
    return Language(name, _set(asking), grammar, letters, script, patterns, compounds, has_stemmer)


_TABLE = (
    _language(
        "german",
        """wann warum was welche welchem welchen welcher welches wem wen wer weshalb wessen wie wieso wieviel wo
        wofür woher wohin womit woran worauf worüber worum wovon""",
        """aber als am an auch auf aus bei beim bin bis bist da das dass dem den denn der des dich die diese diesem
        diesen dieser dieses dir doch du durch ein eine einem einen einer eines er es für gibt habe haben hast hat
        hatte hatten ich ihm ihn ihr ihre im in ins ist kann kein keine können man mein meine meinem meinen meiner
        meines mich mir mit muss müssen nach nicht noch nur ob oder schon sein seine seit sich sie sind soll über um
        und uns unser unsere unserem unseren unserer viel viele vom von vor war waren wenn werde werden wir wird
        wurde wurden zu zum zur""",
        "äöüß",
        affixes="^ge(?=....) (?<=...[^aeiou])t$",
        compounds=True,
    ),
    _language(
        "french",
        "combien comment laquelle lequel où pourquoi qu quand que quel quelle quelles quels qui quoi",
        """a à ai as au aux avais avait avec avez avons c ça ce ces cet cette chez d dans de depuis des dois doit du
        elle elles en es est et étais était être il ils j je l la le les leur leurs lui ma mais me mes moi mon n ne
        nos notre nous on ont par pas pour s sa se ses sommes son sont suis sur t tu un une vos vous votre y""",
        "çèéêœ",
        affixes="(?<=....)(?:e?ons?|ent)$",
    ),
    _language(
        "spanish",
        "adónde cómo cuál cuáles cuándo cuánta cuántas cuánto cuántos dónde qué quién quiénes",
        """a al con de del desde el ella en era es esa ese eso esta está estaba están este esto estoy fue ha han hay
        he hemos la las le les lo los me mi mis muy no nos nuestra nuestras nuestro nuestros o para pero por se
        sobre son soy su sus te tenemos tengo tiene tu un una unas unos y ya yo""",
        "ñíó",
    ),
    _language(
        "portuguese",
        "aonde como onde porque quais qual quando quantas quanto quantos que quem",
        """a ao as com da das de do dos é ela ele em era essa esse está este estou eu fica foi meu meus minha minhas
        na não nas no nos nossa nosso o os ou para pela pelo por são se seu sou sua tem tenho um uma""",
        "ãõ",
        affixes="(?<=...)ens$",
    ),
    _language(
        "italian",
        "che chi come cosa dov dove perché qual quale quali quando quanta quante quanti quanto",
        """a abbiamo al alla c ci con da dal dei del dell della delle di è era gli ha hanno ho i il in io l la le lo
        ma mi mia miei mio nel nella non nostra nostro o per questa questo si sono su sua sul suo un una uno""",
        "ìò",
    ),
    _language(
        "dutch",
        "hoe hoeveel waar waarom wanneer wat welk welke wie",
        """aan als ben bij dat de deze die dit een en er heb hebben heeft het hij ik in is je maar met mijn naar
        niet of om ons onze ook op te uit van voor was we werd wij wordt ze zij zijn""",
        affixes="(?<=...[^aeiou])[dt]$",
        compounds=True,
    ),
    _language(
        "swedish",
        "hur när vad var varför vem vilka vilken vilket",
        """är att av de den det du en ett för från han har hon i inte jag med mig min mina mitt och om på ska som
        till vår våra vi""",
        "å",
        affixes="(?<=...)et$ (?<=..[kps])t$",
        compounds=True,
    ),
    _language(
        "danish",
        "hvad hvem hvilke hvilken hvilket hvor hvordan hvorfor hvornår",
        """af at de den der det du en er et for fra han har hun i ikke jeg med mig min mine mit og om på skal som
        til vi vores""",
        "æø",
        compounds=True,
    ),
    _language(
        "norwegian",
        "hva hvem hvilke hvilken hvilket hvor hvordan hvorfor når",
        """å at av de den det du en er et for fra han har hun i ikke jeg med meg min mine mitt og om på skal som til
        vår vi""",
        "æø",
        compounds=True,
    ),
    _language(
        "finnish",
        "koska kuinka kuka mihin mikä miksi milloin missä mistä miten mitä",
        """ei että hän ja jos kanssa kun me meidän meillä minä minulla minun mutta myös ole olemme olen oli on onko
        ovat se tai tämä""",
        "ä",
        compounds=True,
    ),
    _language(
        "turkish",
        "hangi kaç kim nasıl ne neden nedir nerede nereden nereye niçin",
        "ama ben benim bir biz bizim bu çok da daha de değil gibi için ile kadar mi mu o şu var ve veya yok",
        "ğış",
        affixes="(?<=...)[iu]yor$",
    ),
    _language(
        "polish",
        "co czy dlaczego gdzie ile jak jaka jaki jakie kiedy kto która które który",
        "ale dla do i jest jestem mam mnie mój moja moje na nasz nie o od oraz po przez są się to w z za że",
        "ąęłńśż",
    ),
    _language(
        "czech",
        "co jak jaká jaké jaký kde kdo kdy kolik která které který proč",
        "a ale do já je jsem jsme jsou k mám moje můj na náš není o od pro s se to v ve z za že",
        "ěřů",
    ),
    _language(
        "romanian",
        "când care cât ce cine cum unde",
        "al am cu de din este eu în la mea meu nu o pe pentru să se și sunt un",
        "ășț",
    ),
    _language(
        "hungarian",
        "hány hogyan hol hova ki melyik mennyi mi miért mikor mit",
        "a az de egy én és ez hogy is meg nem vagy van volt",
        "őű",
        compounds=True,
    ),
    _language(
        "indonesian",
        "apa apakah bagaimana berapa kapan mana mengapa siapa",
        "ada adalah akan aku dan dari dengan di ini itu kami ke pada saya sudah tidak untuk yang",
    ),
    _language(
        "russian",
        """где зачем как какая какие каким каких каков какова какого какое какой каком какую кем когда кого кому кто
        куда откуда почему сколько чего чей чем что""",
        """а бы был была были было в во вы для до его ее если есть же за и из или их к ли меня мне мое моего моей
        моем мои моих мой мою моя мы на нам нас наш наша наше нашей наши не но о об он она они от по при про с со
        такое то ты у уже эта эти это этот я""",
        script="CYRILLIC",
        affixes="(?<=...)(?:ет|ут|ют|еш)$ (?<=....)а$ (?<=..)[ео](?=[кц]$)",
    ),
    _language(
        "greek",
        "γιατί ποια ποιο ποιος πόσο πότε πού πώς τι",
        "από για δεν είναι ένα η θα και με μια μου να ο οι σε στη στην στο τα την της το τον του",
        script="GREEK",
    ),
    _language(
        "arabic",
        "أين كم كيف لماذا ما ماذا متى من هل",
        "أنا إلى على عن في مع هذا هذه هو هي",
        script="ARABIC",
        affixes="^و?(?:ال)?(?=...)",
    ),
    _language(
        "hindi", "कब कहाँ कितना कैसे कौन क्या क्यों", "और का की के को था पर में मेरा मेरी मैं से हूँ है हैं", script="DEVANAGARI"
    ),
    _language(
        "hebrew",
        "איזה איך איפה האם כמה למה מה מי מתי",
        "אני את הוא היא זה לא עם על של שלי",
        script="HEBREW",
        affixes="^ו?[הבלמשכ]?(?=...) ^[הבל](?=...) (?<=...)(?:ים|ות|[הוית])$",
        has_stemmer=False,
    ),
)
LANGUAGES = {language.name: language for language in _TABLE}
# As in english.py: words that frame a request, in German, French, Spanish and Russian.
FRAMING_WORDS = _set("""
    bitte erzähl erzähle gib jetzt konnte nenn nenne sag wollte zeig zeige
    actuellement dis dit donne fais maintenant montre raconte
    ahora actualmente cuéntame dame dime hazme hecho muéstrame tenido
    дай ещё назови напомни пожалуйста покажи расскажи сейчас скажи составь
""")
# Also common in English, and so no sign of another language by themselves.
_LOOKALIKES = STOP_WORDS | _set("""
    ada ai al als aux ben bin c care chi ci co com come comment como con dal dan dell den die dir dos dove e ella
    era est eu fur hat hay hoe j kim l ma man meg met mia min mine mit mitt mon n nas non o op os par per pour pro
    son soy till um van var volt war wat y
""")
# A long text holds these too by chance, in its code and abbreviations.
_SCRAPS = _set("""
    af av az ca cat ce cu cum da del du em es et ha ho ins io k lo mi mu na nos om pe po sa se si su vi w ya z
""")
_SIGNS = {each.name: each.grammar - _LOOKALIKES - _SCRAPS for each in _TABLE if each.script == "LATIN"}
_ANY_SIGN = frozenset(stems(frozenset[str]().union(*_SIGNS.values())))
_ANY_GRAMMAR = frozenset[str]().union(*(each.grammar for each in _TABLE))
_SENTENCE_END = re.compile(r"[.!?]\s|\n")
_WORDS_PER_SIGN = 30  # at most, in a text that is in the language

_CJK_ASKING = (
    "[为為]?什[么麼]|怎[么麼][样樣]?|哪[里裡儿兒个個些]?|多少|多久|(?<!任)如何|是否|[谁誰吗嗎呢]"
    "|[はがをにでと]?(?:どこ|いつ(?!も)|だれ|なぜ|どうして|どの|どれ|どちら|どんな|いくら|何(?=[ぁ-ゖ時]))|(?:です|ます|した)か"
)
_CJK_ASKS = re.compile(_CJK_ASKING)
_CJK_GRAMMAR = re.compile(
    f"{_CJK_ASKING}|(?<!目)的(?![确確士])|了(?!解)|是|(?<![现現存实實])在(?![线線])|[我你他她][们們]|[我你她]|[这這那][个個]"
    "|です|でした|ます|ました|ません|あり(?=ま)|(?<=[^ぁ-ゖ\\s])(?:から|まで|[はがをのにでとへも])"
)


def grammar_of(text: str, found: list[str]) -> Grammar:
    """Which of a query's words, `found`, are only grammar, and whether they make it a question."""
    present = frozenset(found)
    spoken = [language for language in _TABLE if _is_in(language, present, found[:1])]
    names = [language.name for language in spoken]
    grammar = frozenset(word for language in spoken for word in present & language.grammar)
    opening = found[:2] if grammar.issuperset(found[:1]) else []  # "de quoi", "в каком"
    asks = any(not language.asking.isdisjoint(opening) for language in spoken)
    if text.isascii() or not any(map(is_unspaced, present)):
        return Grammar(grammar, asks, names)
    folded = fold(text)
    content = _CJK_GRAMMAR.sub(" ", folded)
    # A pair of letters that straddles a particle is no word either.
    touched = {*present, *parts(folded)}.difference(words(content), parts(content))
    return Grammar(grammar | touched, asks or _CJK_ASKS.search(folded) is not None, names)


def foreign_part(text: str, stemmed: str) -> tuple[list[str], tuple[str, ...]]:
    """The words of a text that may not be English, as written, and which languages in Latin letters it shows.

    English sentences are left out, or "art" would find "start" as a compound.
    """
    if text.isascii() and _ANY_SIGN.isdisjoint(stemmed.split()):
        return [], ()
    found: dict[str, None] = {}
    for sentence in _SENTENCE_END.split(unicodedata.normalize("NFC", text)):
        present = set(fold(sentence).split())
        if len(present & STOP_WORDS) <= len(present & _ANY_GRAMMAR):
            found |= dict.fromkeys(spelled_words(sentence))
        elif not sentence.isascii():
            found |= dict.fromkeys(filter(by_script, spelled_words(sentence)))
    lower = " ".join(found).lower()
    present = set(fold(lower).split())
    signs = {
        name: len(present & known) + any(letter in lower for letter in LANGUAGES[name].letters)
        for name, known in _SIGNS.items()
    }
    least = max(1, min(len(present) / _WORDS_PER_SIGN, 4), min(max(signs.values()) * 0.6, 6))
    return list(found), tuple(name for name, count in signs.items() if count >= least)


def by_script(word: str) -> tuple[str, ...]:
    """The language that a word's letters show, if they are not Latin."""
    return _written_in(word[0])


@lru_cache(1000)
def _written_in(letter: str) -> tuple[str, ...]:
    script = unicodedata.name(letter, "").partition(" ")[0]
    return tuple(each.name for each in _TABLE if each.script == script != "LATIN")


def _is_in(language: Language, present: frozenset[str], opening: list[str]) -> bool:
    held = present & language.grammar
    if language.script != "LATIN":
        return bool(held)
    if not held or len(held) <= len((present & STOP_WORDS) - held):
        return False
    return not held <= _LOOKALIKES and (len(held) >= 2 or not language.asking.isdisjoint(opening))
