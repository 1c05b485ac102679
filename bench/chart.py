"""Draws how many times faster than DuckDB each workload is, as SVG."""

from html import escape

LEFT, ROW, WIDTH, TOP = 250, 26, 700, 44


def svg(ratios: dict[str, float]) -> str:
    scale, height = (WIDTH - LEFT - 60) / max(ratios.values()), TOP + ROW * len(ratios) + 12
    lines = [f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {height}" width="{WIDTH}" '
             'font-family="sans-serif" font-size="13" fill="#1c2330">',
             f'<rect width="{WIDTH}" height="{height}" fill="#fff"/>',
             f'<text x="{LEFT}" y="24" font-weight="bold">Times faster than DuckDB (the line is DuckDB)</text>']
    for number, (label, ratio) in enumerate(ratios.items()):
        top = TOP + ROW * number
        lines += [f'<text x="{LEFT - 10}" y="{top + 14}" text-anchor="end">{escape(label)}</text>',
                  f'<rect x="{LEFT}" y="{top}" width="{ratio * scale:.0f}" height="19" fill="#2f6fde"/>',
                  f'<text x="{LEFT + ratio * scale + 6:.0f}" y="{top + 14}">{ratio:.1f}</text>']
    lines.append(f'<path d="M{LEFT + scale:.0f} {TOP - 6}V{height - 12}" stroke="#1c2330" stroke-dasharray="3 2"/>')
    return "\n".join([*lines, "</svg>\n"])
