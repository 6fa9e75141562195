"""A probe's picture of itself."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

from ..game.scene import Scene
from ..play.prober import Analysis
from . import caption, marks, svg
from .shapes import INK, plain


def drawing(analysis: Analysis) -> Callable[[], str]:
    """It holds only data, so that a probe can still be pickled."""
    scene, values = marks.as_probed(analysis)
    return partial(_html, scene, values, [*caption.sentences(analysis), analysis.probe.board])


def _html(scene: Scene, values: Mapping[str, marks.Mark], lines: Sequence[str]) -> str:
    drawn = svg.draw(scene, svg.Dress(values))
    return (
        f'<figure style="display:inline-block;margin:0;padding:12px;background:#fff;color:{INK}">'
        f"{drawn.svg(lines[-1], drawn.within(480, 400))}"
        f"<figcaption>{'<br>'.join(map(plain, lines[:-1]))}</figcaption></figure>"
    )
