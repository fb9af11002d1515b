"""Chooses the fonts for an exported figure, from those that are installed now."""

import os
from contextlib import suppress

from core.outputs.figure import Figure
from core.work import checkpoint

DEFAULT = "DejaVu Sans"  # which comes with matplotlib


def fonts_for(figure: Figure) -> list[str]:
    """matplotlib's own font, then installed ones for any characters that it lacks."""
    from matplotlib.font_manager import fontManager

    texts = [figure.style.title, figure.footnote, *(series.label for series in figure.legend())]
    for panel in figure.panels:
        texts += [panel.title, panel.note, panel.x.label, panel.y.label, *(word for _, _, word in panel.words)]
        texts += [panel.heat.label] if panel.heat else []
        texts += [name for axis in (panel.x, panel.y) for _, name in axis.ticks or ()]
    wanted = {ord(character) for character in "".join(texts) if character.isprintable()}
    # matplotlib lists the fonts when it is first used on a computer, and never again.
    fontManager.ttflist = [font for font in fontManager.ttflist if os.path.exists(font.fname)]
    families, missing = _covering(wanted)
    if missing:
        _list_new_fonts()
        families, _ = _covering(wanted)
    return families or [DEFAULT]


def _covering(characters: set[int]) -> tuple[list[str], set[int]]:
    """Families that have these characters, and the characters that no listed font has."""
    from matplotlib.font_manager import fontManager, get_font

    families, missing = [], set(characters)
    for font in sorted(fontManager.ttflist, key=lambda font: (font.name != DEFAULT, "Sans" not in font.name)):
        if missing and font.weight == 400 and font.style == "normal" and "Last Resort" not in font.name:
            checkpoint()
            if covered := missing & get_font(font.fname).get_charmap().keys():
                families.append(font.name)
                missing -= covered
    return families, missing


def _list_new_fonts() -> None:
    from matplotlib.font_manager import findSystemFonts, fontManager

    for path in sorted(set(findSystemFonts()) - {font.fname for font in fontManager.ttflist}):
        checkpoint()
        with suppress(OSError, RuntimeError, ValueError):  # a font that matplotlib cannot use
            fontManager.addfont(path)
