"""Times as an SVG bar chart, on a logarithmic scale."""

import math

from benchmarks.report import Figures

_COLOURS = ("#0b7a6b", "#5fb8aa", "#9aa0a6")
_LEFT, _TOP, _BAR, _GAP, _DECADE = 140, 62, 13, 14, 120


def bars(series: dict[str, Figures], title: str) -> str:
    calls = [name for name in next(iter(series.values())) if "MB" not in name]
    group = len(series) * _BAR + _GAP
    height = _TOP + len(calls) * group + 20
    parts = [
        f'<text x="16" y="24" font-size="15" font-weight="600">{title} (log scale; shorter is faster)</text>'
    ]
    for power in range(5):
        x = _LEFT + power * _DECADE
        parts.append(f'<path d="M{x} {_TOP - 6}V{height - 26}" stroke="#e3e5e8"/>')
        parts.append(f'<text x="{x}" y="{height - 10}" text-anchor="middle">{10**power:,} ms</text>')
    for row, call in enumerate(calls):
        y = _TOP + row * group + (group - _GAP) / 2 + 4
        parts.append(f'<text x="{_LEFT - 10}" y="{y}" text-anchor="end">{call}</text>')
    for column, ((name, figures), colour) in enumerate(zip(series.items(), _COLOURS, strict=False)):
        x = _LEFT + column * _DECADE
        parts.append(
            f'<rect x="{x}" y="35" width="11" height="11" fill="{colour}"/><text x="{x + 16}" y="45">{name}</text>'
        )
        for row, call in enumerate(calls):
            y, width = _TOP + row * group + column * _BAR, max(round(_DECADE * math.log10(figures[call])), 1)
            parts.append(f'<rect x="{_LEFT}" y="{y}" width="{width}" height="{_BAR - 2}" fill="{colour}"/>')
            label = f"{figures[call]:,.{int(figures[call] < 10)}f}"
            parts.append(f'<text x="{_LEFT + width + 5}" y="{y + 10}" font-size="11">{label}</text>')
    font = 'font-family="sans-serif" font-size="12"'
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 720 {height}" {font}>'
    return "\n".join([opening, '<rect width="100%" height="100%" fill="#fff"/>', *parts, "</svg>\n"])
