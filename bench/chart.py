"""Draws how many times as fast as each peer weftcl is, as an SVG bar chart."""

from html import escape

COLOURS = ["#2a6fb0", "#d9822b"]
LEFT, BAR_ROOM, BAR_HEIGHT, TOP = 190, 440, 15, 46


def text(x: float, y: float, words: str, anchor: str = "start") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}">{escape(words)}</text>'


def bar(x: float, y: float, width: float, colour: str) -> str:
    return f'<rect x="{x:.0f}" y="{y:.0f}" width="{width:.0f}" height="{BAR_HEIGHT - 2}" fill="{colour}"/>'


def draw(rows: dict[str, dict[str, float]]) -> str:
    """`rows` has a ratio for each peer under each label."""
    peers = list(next(iter(rows.values())))
    unit = BAR_ROOM / max(ratio for ratios in rows.values() for ratio in ratios.values())
    row_height = BAR_HEIGHT * len(peers) + 9
    width, height = LEFT + BAR_ROOM + 60, TOP + row_height * len(rows) + 20
    parts = [f'<rect width="{width}" height="{height}" fill="white"/>', text(12, 24, "weftcl's speed, in multiples of")]
    for i, (peer, colour) in enumerate(zip(peers, COLOURS, strict=True)):
        parts += [bar(220 + 90 * i, 13, 13, colour), text(238 + 90 * i, 24, peer)]
        for row, ratios in enumerate(rows.values()):
            y, length = TOP + row * row_height + i * BAR_HEIGHT, ratios[peer] * unit
            parts += [bar(LEFT, y, length, colour), text(LEFT + length + 5, y + 11, f"{ratios[peer]:.1f}")]
    parts += [text(LEFT - 8, TOP + row * row_height + 19, label, "end") for row, label in enumerate(rows)]
    parts += [f'<path d="M{LEFT + unit:.0f} {TOP - 6}V{height - 22}" stroke="#222" stroke-dasharray="3 3"/>']
    parts += [text(LEFT + unit, height - 8, "1", "middle")]
    style = 'font-family="sans-serif" font-size="13" fill="#222"'
    return "\n".join(
        [f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" {style}>', *parts, "</svg>\n"]
    )
