"""Draws how many times as fast as each peer weftcl is, as an SVG bar chart."""

from html import escape
from math import isnan

COLOURS = ["#2a6fb0", "#d9822b", "#7a7a7a"]
LEFT, BAR_ROOM, BAR_HEIGHT, GAP, TOP = 130, 500, 15, 9, 46


def text(x: float, y: float, words: str, anchor: str = "start") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}">{escape(words)}</text>'


def bar(x: float, y: float, width: float, colour: str) -> str:
    return f'<rect x="{x:.0f}" y="{y:.0f}" width="{width:.0f}" height="{BAR_HEIGHT - 2}" fill="{colour}"/>'


def draw(rows: dict[str, dict[str, float]]) -> str:
    """`rows` has ratios by peer under each label. The first has all peers. NaN stands for a failure."""
    peers = list(next(iter(rows.values())))
    unit = BAR_ROOM / max(ratio for ratios in rows.values() for ratio in ratios.values() if not isnan(ratio))
    colours = dict(zip(peers, COLOURS, strict=True))
    parts = [text(12, 24, "weftcl's speed, in multiples of")]
    for i, peer in enumerate(peers):
        parts += [bar(220 + 90 * i, 13, 13, colours[peer]), text(238 + 90 * i, 24, peer)]
    y = TOP
    for label, ratios in rows.items():
        parts.append(text(LEFT - 8, y + BAR_HEIGHT * len(ratios) / 2 + 4, label, "end"))
        for peer, ratio in ratios.items():
            length, words = (0, f"{peer} failed") if isnan(ratio) else (ratio * unit, f"{ratio:.1f}")
            parts += [bar(LEFT, y, length, colours[peer]), text(LEFT + length + 5, y + 11, words)]
            y += BAR_HEIGHT
        y += GAP
    width, height = LEFT + BAR_ROOM + 60, y + 20
    parts.insert(0, f'<rect width="{width}" height="{height}" fill="white"/>')
    parts += [f'<path d="M{LEFT + unit:.0f} {TOP - 6}V{height - 22}" stroke="#222" stroke-dasharray="3 3"/>']
    parts += [text(LEFT + unit, height - 8, "1", "middle")]
    style = 'font-family="sans-serif" font-size="13" fill="#222"'
    return "\n".join(
        [f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" {style}>', *parts, "</svg>\n"]
    )
