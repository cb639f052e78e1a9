"""Draws the speed-ups in a benchmark's JSON as an SVG bar chart."""

import json
import math
from pathlib import Path
from xml.sax.saxutils import escape

# In pixels. The scale is logarithmic, and _DECADE is the width of a factor of ten.
_LEFT, _TOP, _ROW, _DECADE = 210, 64, 20, 260
_WIDTH = 800
_STYLE = """
text { font: 12px sans-serif; fill: #24292f }
.title { font-size: 14px; font-weight: bold }
.grid { stroke: #d8dee4 }
.torch { fill: #b6d4f2 }
.peer { fill: #1f6fc5 }
"""


def chart(results: Path) -> str:
    report = json.loads(results.read_text(encoding="utf-8"))
    groups = [group for group in report["groups"] if group["over_peer"]]
    groups.sort(key=lambda group: -group["over_peer"])
    bottom = _TOP + _ROW * len(groups)
    machine = ", ".join(f"{name} {value}" for name, value in report["machine"].items())
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{_WIDTH}" height="{bottom + 48}">',
        f'<style>{_STYLE}</style><rect width="100%" height="100%" fill="white"/>',
        _text(12, 22, "How many times faster opsift is (geometric means)", 'class="title"'),
        '<rect class="peer" x="12" y="34" width="12" height="12"/>',
        _text(30, 44, "than the fastest of the other libraries"),
        '<rect class="torch" x="290" y="34" width="12" height="12"/>',
        _text(308, 44, "than stock PyTorch"),
        _text(12, bottom + 38, machine),
    ]
    for tick in (1, 2, 5, 10, 20, 50, 100):
        x = _x_of(tick)
        parts.append(f'<line class="grid" x1="{x}" x2="{x}" y1="{_TOP - 4}" y2="{bottom}"/>')
        parts.append(_text(x, bottom + 16, f"{tick}x", 'text-anchor="middle"'))
    for row, group in enumerate(groups):
        parts += _bars(_TOP + _ROW * row, group["group"], group["over_peer"], group["over_torch"])
    return "\n".join([*parts, "</svg>"])


def _x_of(ratio: float) -> int:
    return round(_LEFT + _DECADE * math.log10(max(ratio, 1)))


def _text(x: int, y: int, words: str, attributes: str = "") -> str:
    return f'<text x="{x}" y="{y}" {attributes}>{escape(words)}</text>'


def _bars(y: int, name: str, over_peer: float, over_torch: float | None) -> list[str]:
    ratios = {"torch": over_torch or over_peer, "peer": over_peer}
    figures = dict.fromkeys(f"{ratio:.1f}x" for ratio in reversed(ratios.values()))
    return [
        _text(_LEFT - 8, y + 11, name, 'text-anchor="end"'),
        *(
            f'<rect class="{kind}" x="{_LEFT}" y="{y}" width="{_x_of(by) - _LEFT}" height="14"/>'
            for kind, by in ratios.items()
        ),
        _text(_x_of(max(ratios.values())) + 6, y + 11, " / ".join(figures)),
    ]
