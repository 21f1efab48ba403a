"""Draws the peers' times as one SVG picture."""

from html import escape

from bench import duration

LABEL, BARS, ROW = 190, 460, 24


def draw(panels):
    """`panels` maps a title to the seconds that each peer took."""
    parts = []
    y = 8
    for title, seconds in panels.items():
        y += ROW
        parts.append(f'<text x="12" y="{y}" font-weight="bold">{escape(title)}</text>')
        for peer, took in sorted(seconds.items(), key=lambda entry: entry[1]):
            y += ROW
            width = max(took / max(seconds.values()) * BARS, 1)
            colour = "#c2571a" if peer == "Bark" else "#9aa5b1"
            parts += [
                f'<text x="{LABEL - 8}" y="{y}" text-anchor="end">{escape(peer)}</text>',
                f'<rect x="{LABEL}" y="{y - 13}" width="{width:.1f}" height="17" fill="{colour}"/>',
                f'<text x="{LABEL + width + 6:.1f}" y="{y}">{duration(took)}</text>',
            ]
        y += ROW // 2
    size = f'width="{LABEL + BARS + 70}" height="{y + 8}"'
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="13">\n'
        f'<rect {size} fill="white"/>\n' + "\n".join(parts) + "\n</svg>\n"
    )
