"""Bar charts, as text and as the geometry of an SVG. Colours come from the page, by a series' tone."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from soulgraph.text.clipping import clip

type Tone = Literal["plain", "good", "bad", "warn", "quiet"]

WIDTH, HEIGHT = 480, 190
LEFT_MARGIN, BOTTOM_MARGIN, TOP_MARGIN = 38, 22, 8  # margins for the labels to the left of, below and above the columns
ROW_HEIGHT = 24  # a horizontal bar's height, with its gap
CAPTION_WIDTH = 84  # the room for its caption
CHARACTER_WIDTH = 6.6  # the width of a character
TEXT_WIDTH = 30
SHADES = "█▓▒░"


class Series(NamedTuple):
    name: str
    values: Sequence[float]
    tone: Tone = "plain"


class Box(NamedTuple):
    x: float
    y: float
    width: float
    height: float
    tone: str
    title: str


class Label(NamedTuple):
    x: float
    y: float
    text: str
    anchor: str


@dataclass
class Drawing:
    height: float
    width: float = WIDTH
    boxes: list[Box] = field(default_factory=list)
    labels: list[Label] = field(default_factory=list)


@dataclass(frozen=True)
class Chart:
    """A bar chart with stacked series. `captions` are shown beside the bars, in place of their totals."""

    labels: Sequence[str]
    series: Sequence[Series]
    upright: bool = False
    captions: Sequence[str] = ()
    is_share: bool = False

    @property
    def totals(self) -> list[float]:
        return [sum(values) for values in zip(*(series.values for series in self.series), strict=True)]

    def _shown(self, value: float) -> str:
        return f"{value:.0%}" if self.is_share else f"{value:,.0f}"

    def _caption(self, position: int) -> str:
        return self.captions[position] if self.captions else self._shown(self.totals[position])

    def _parts(self, position: int) -> Iterator[tuple[float, float, Series, str]]:
        """Where each part of one bar starts, its size, its series and its tooltip."""
        start = 0.0
        for series in self.series:
            if value := series.values[position]:
                yield start, value, series, f"{self.labels[position]}: {self._shown(value)} {series.name}"
            start += value

    def text(self) -> list[str]:
        scale = TEXT_WIDTH / (max(self.totals) or 1)
        pad = max(map(len, self.labels))
        lines = []
        for position, label in enumerate(self.labels):
            bar = "".join(
                SHADES[self.series.index(series)] * (round((start + value) * scale) - round(start * scale))
                for start, value, series, _ in self._parts(position)
            )
            lines.append(f"{label:<{pad}}  {bar:<{TEXT_WIDTH}}  {self._caption(position)}")
        key = "  ".join(f"{shade} {series.name}" for shade, series in zip(SHADES, self.series, strict=False))
        return [*lines, "", key] if len(self.series) > 1 else lines

    def drawing(self) -> Drawing:
        return self._columns() if self.upright else self._bars()

    def _columns(self) -> Drawing:
        drawing = Drawing(HEIGHT)
        top = 1 if self.is_share else _round_up(max(self.totals))
        floor, step = HEIGHT - BOTTOM_MARGIN, (WIDTH - LEFT_MARGIN) / len(self.labels)
        scale, width = (floor - TOP_MARGIN) / top, min(44, 0.76 * step)
        for level in (0, top / 2, top):
            drawing.boxes.append(Box(LEFT_MARGIN, floor - level * scale, WIDTH - LEFT_MARGIN, 1, "rule", ""))
            drawing.labels.append(Label(LEFT_MARGIN - 6, floor - level * scale + 4, self._shown(level), "end"))
        every = math.ceil((max(map(len, self.labels)) + 1) * CHARACTER_WIDTH / step)
        for position, label in enumerate(self.labels):
            middle = LEFT_MARGIN + (position + 0.5) * step
            drawing.boxes += [
                Box(middle - width / 2, floor - (start + value) * scale, width, value * scale, series.tone, title)
                for start, value, series, title in self._parts(position)
            ]
            if position % every == 0:
                drawing.labels.append(Label(middle, HEIGHT - 6, label, "middle"))
        return drawing

    def _bars(self) -> Drawing:
        drawing = Drawing(ROW_HEIGHT * len(self.labels))
        left = min(WIDTH / 2, CHARACTER_WIDTH * max(map(len, self.labels)) + 12)
        scale = (WIDTH - left - CAPTION_WIDTH) / (max(self.totals) or 1)
        for position, (label, total) in enumerate(zip(self.labels, self.totals, strict=True)):
            y = position * ROW_HEIGHT
            drawing.boxes += [
                Box(left + start * scale, y + 4, value * scale, ROW_HEIGHT - 8, series.tone, title)
                for start, value, series, title in self._parts(position)
            ]
            fits = int(left / CHARACTER_WIDTH)
            drawing.labels.append(Label(left - 8, y + 16, clip(label, fits), "end"))
            drawing.labels.append(Label(left + total * scale + 6, y + 16, self._caption(position), "start"))
        return drawing


def _round_up(value: float) -> float:
    """Round up to a number that suits the top of an axis: round, and with a whole half."""
    unit = 10 ** max(0, math.floor(math.log10(max(value, 1))) - 1)
    return float(next(n * unit for n in (2, 4, 6, 10, 16, 20, 30, 40, 50, 60, 80, 100) if n * unit >= value))
