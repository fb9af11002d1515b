"""The `[figures.NAME]` of a study."""

from typing import Annotated, Literal

from pydantic import Field

from core.settings import Settings, setting

MAX_TEXT = 300  # characters in a title or a label
Text = Annotated[str, Field(max_length=MAX_TEXT)]


class FigureStyle(Settings):
    """How one figure is drawn when it is saved, copied or exported. It affects no result."""

    width: Literal["auto", "single", "double"] = setting(
        "auto",
        "Width",
        "The width on a journal's page. The panels are rearranged to fit it.",
        names=("To suit the figure", "Single column (89 mm)", "Double column (183 mm)"),
    )
    text_size: float = setting(8.0, "Text size", "The size of the axes' text, in points.", 5, 16)
    greyscale: bool = setting(False, "Greyscale", "Series then differ in their dashes, markers and hatching.")
    title: Text = setting("", "Title", "A heading above the figure, which also starts its caption.")
    x_label: Text = setting("", "X axis", "Your own label for the horizontal axes.")
    y_label: Text = setting("", "Y axis", "Your own label for the vertical axes.")
    names: dict[str, Text] = {}  # noqa: RUF012 (pydantic copies it); the user's words for series, panels and axes
    hidden: tuple[str, ...] = ()  # series by their name in the legend, and small multiples by their title
    intervals: bool = setting(True, "Intervals", "Draws the bands and error bars.")
    statistics: bool = setting(True, "Statistics", "Prints r, RMSE and the like in the panels.")
    footnote: bool = setting(True, "Footnote", "Explains the lines under the figure. The caption always does.")
