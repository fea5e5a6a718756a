"""One HTML file that works offline, made of sections of text, tables and figures.

Every string is shown as text, except those inside a Plotly figure: pass these through `plain`.
"""

import hashlib
import json
from base64 import b64encode
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING, Any

from netcordon.formats.files import PathLike, write_files

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

# Okabe and Ito's colours, which stay apart under colour blindness.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#64748b", "#000000")

_AXIS = {"automargin": True, "gridcolor": "#eef1f5", "linecolor": "#cbd5e1", "zeroline": False}
_THEME = {
    "layout": {
        "colorway": COLOURS,
        "font": {"family": "system-ui, sans-serif", "size": 12, "color": "#334155"},
        "margin": {"l": 8, "r": 12, "t": 28, "b": 8},
        "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom"},
        "xaxis": _AXIS,
        "yaxis": _AXIS,
    }
}
_PLOTLY_MARKUP = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;", "{": "&#123;"})


@dataclass(frozen=True)
class Headline:
    """A figure in large type. Neighbouring ones share a row."""

    label: str
    value: str
    note: str = ""


@dataclass(frozen=True)
class Notice:
    """A paragraph that must not be missed."""

    text: str


@dataclass(frozen=True)
class Table:
    """Cells are shown with `str`. A `folded` table shows only its title until it is clicked."""

    columns: Sequence[str]
    rows: Sequence[Sequence[object]]
    title: str = ""
    folded: bool = False


@dataclass(frozen=True)
class Chart:
    """A Plotly figure, or its data. Neighbouring ones share a row, unless they are `wide`."""

    figure: "Figure | Mapping[str, Any]"
    title: str = ""
    caption: str = ""
    wide: bool = False


@dataclass(frozen=True)
class Explorer:
    """An interactive view: `assets/NAME.html`, brought to life on `data` by `assets/NAME.js`."""

    name: str
    data: Mapping[str, Any]


Block = str | Headline | Notice | Table | Chart | Explorer


@dataclass(frozen=True)
class Section:
    """A heading and what stands under it. A string is a paragraph."""

    heading: str
    blocks: Sequence[Block]


def plain(name: object) -> str:
    """Return a name so that Plotly shows it as it is, and not as markup or a `%{}` template.

    >>> plain("<b>%{x}")
    '&lt;b&gt;%&#123;x}'
    """
    return str(name).translate(_PLOTLY_MARKUP)


def write_page(path: PathLike, title: str, sections: Iterable[Section], subtitle: str = "") -> None:
    """Write a page whole or not at all. Its policy forbids the browser every request."""
    from jinja2 import Environment, FunctionLoader, StrictUndefined

    sections = list(sections)
    scripts = _scripts([block for section in sections for block in section.blocks])
    environment = Environment(
        loader=FunctionLoader(_asset),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    environment.filters |= {"kind": lambda block: type(block).__name__, "themed": _themed}
    page = environment.get_template("page.html").generate(
        title=title,
        subtitle=subtitle,
        sections=sections,
        scripts=scripts,
        hashes=[b64encode(hashlib.sha256(text.encode()).digest()).decode() for text in scripts],
    )
    write_files({Path(path): page})


def _asset(name: str) -> str:
    return (files("netcordon.report") / "assets" / name).read_text(encoding="utf-8")


def _scripts(blocks: list[Block]) -> list[str]:
    """Return only the scripts that these blocks need: Plotly's alone takes megabytes."""
    scripts = []
    if names := sorted({block.name for block in blocks if isinstance(block, Explorer)}):
        scripts += [_asset(f"{name}.js") for name in ("dom", "graph", *names)]
    if any(isinstance(block, Chart) for block in blocks):
        from plotly.offline import get_plotlyjs

        # A browser hashes a script after it has changed the line endings.
        scripts += [get_plotlyjs().replace("\r\n", "\n"), _asset("charts.js")]
    return scripts


def _themed(figure: "Figure | Mapping[str, Any]") -> Any:
    from plotly.graph_objects import Figure

    copy = Figure(figure)
    copy.layout.template = _THEME
    return json.loads(copy.to_json())
