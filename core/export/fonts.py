"""Chooses the fonts of an exported figure."""

from core.outputs.figure import Figure


def fonts_for(figure: Figure) -> list[str]:
    """matplotlib's own font, then installed ones for any characters that it lacks."""
    from matplotlib import font_manager

    texts = [series.label for series in figure.legend()]
    for panel in figure.panels:
        texts += [panel.title, panel.note, *(word for _, _, word in panel.words)]
        texts += [name for axis in (panel.x, panel.y) for _, name in axis.ticks or ()]
    missing = {ord(character) for character in "".join(texts) if character.isprintable()}
    fonts = sorted(
        font_manager.fontManager.ttflist, key=lambda font: (font.name != "DejaVu Sans", "Sans" not in font.name)
    )
    families = []
    for font in fonts:
        if missing and font.weight == 400 and font.style == "normal" and "Last Resort" not in font.name:
            covered = missing & font_manager.get_font(font.fname).get_charmap().keys()
            families += [font.name] * bool(covered)
            missing -= covered
    return families or ["DejaVu Sans"]
