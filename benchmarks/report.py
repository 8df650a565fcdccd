"""Figures as a Markdown table."""

Figures = dict[str, float]

_WHOLE = ("Questions", "Characters")


def table(rows: dict[str, Figures], digits: int) -> str:
    def cell(name: str, figures: Figures) -> str:
        if name not in figures:
            return ""
        return f"{figures[name]:,.{0 if figures[name] >= 100 or name in _WHOLE else digits}f}"

    names = list(dict.fromkeys(name for figures in rows.values() for name in figures))
    lines = [["", *names], ["---"] * (len(names) + 1)]
    lines += [[label, *(cell(name, figures) for name in names)] for label, figures in rows.items()]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)
