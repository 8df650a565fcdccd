"""A grant's domains as the owner types them: names with commas between, though a name may hold commas too."""

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from itertools import groupby

from auth.errors import BadChoice
from auth.principal import Rights
from brain.hints import nearest
from brain.policy.core.domains import current_slugs
from brain.store import View, Where
from brain.store.keys import slug, title_key

Titles = Mapping[str, str]  # of the domains that exist, by slug

_COMMAS = ",，、"
_NAME = re.compile(rf'\s*["“]([^"“”]*)["”]\s*(?=[{_COMMAS}]|$)|([^{_COMMAS}]+)')


def domain_titles(view: View) -> Titles:
    domains = view.find(Where(archived=None, kinds=["domain"]))
    return {each.domain: each.title for each in sorted(domains, key=lambda e: not e.archived) if each.domain}


def as_named_now(view: View, rights: Rights) -> Rights:
    """The same rights, with each domain that has been renamed since under its present slug."""
    slugs = rights.domains and current_slugs(view, rights.domains, rights.since)
    return replace(rights, domains=slugs)


def read_domains(text: str, titles: Titles) -> set[str]:
    """The slugs. A name in quotes is one domain, and so is the whole name of one that exists."""
    slugs: set[str] = set()
    matches = list(_NAME.finditer(text))
    if len({match[2] is None for match in matches}) > 1 and (own := _titled(text, titles)):
        return {own}  # the quotes are part of its name
    for is_quoted, found in groupby(matches, lambda match: match[2] is None):
        if is_quoted:
            slugs.update(_slug_of(match[1], titles) for match in found)
        else:
            slugs.update(_unquoted([match[2] for match in found if match[2].strip()], titles))
    # Dropping an unusable name could turn a limit into the whole brain.
    if not slugs or "" in slugs:
        raise BadChoice(
            "A domain's name needs a letter or a digit.", "Correct it, or name no domain for all of them."
        )
    return slugs


def read_option(text: str, titles: Titles) -> set[str]:
    """A command's option is offered as one name, so "A, B" is a list only if the brain bears that out."""
    slugs = read_domains(text, titles)
    names = [match[2] for match in _NAME.finditer(text) if match[2]]
    if len(names) > 1 and re.search(r",\s+\S", text) and not slugs <= titles.keys():
        raise BadChoice(
            f"{text} could be one domain or several, and not all of those exist yet.",
            f"For one, write {slug(text)}. For several, repeat --domain for each.",
        )
    return slugs


def absence(slugs: Collection[str], titles: Titles) -> str:
    """What to say of names that no domain has, since each may be a slip."""
    near = dict.fromkeys(titles[found] for each in sorted(slugs) if (found := nearest(each, titles)))
    guess = f" Did you mean {' and '.join(near)}?" if near else ""
    return f"No domain has this name yet: {', '.join(sorted(slugs))}.{guess}"


def _unquoted(names: list[str], titles: Titles) -> Iterator[str]:
    alone = [_slug_of(name, titles) for name in names]
    parts = {each: [slug(p) for p in re.split(f"[{_COMMAS}]", t) if p.strip()] for each, t in titles.items()}
    typed = [slug(name) for name in names]
    wholes = [
        (range(start, start + len(own)), each)
        for each, own in parts.items()
        for start in range(len(names))
        if len(own) > 1 and typed[start : start + len(own)] == own
    ]
    taken = [at for span, _ in wholes for at in span]
    for span, each in wholes:
        if all(alone[at] in titles for at in span) or any(taken.count(at) > 1 for at in span):
            several = ", ".join(f'"{names[at].strip()}"' for at in span)
            raise BadChoice(
                f"{titles[each]} is one domain's name, and can be read as other domains' names too.",
                f'Put each name in quotes: "{titles[each]}" for that domain, or {several} for several.',
            )
        yield each
    yield from (each for at, each in enumerate(alone) if at not in taken)


def _slug_of(name: str, titles: Titles) -> str:
    return _titled(name, titles) or slug(name)


def _titled(name: str, titles: Titles) -> str | None:
    key = title_key(name)
    return next((each for each, title in titles.items() if title_key(title) == key), None)
