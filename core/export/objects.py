"""Tables and figures as the objects of pandas and matplotlib, for scripts and notebooks."""

import io
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING

from core.export.csvfile import write_csv
from core.export.drawing import drawn
from core.outputs.figure import Figure
from core.outputs.table import Table

if TYPE_CHECKING:
    import matplotlib.figure
    import pandas

SCREEN_DPI = 130


def data_frame(table: Table) -> "pandas.DataFrame":
    """What pandas reads from the table's CSV file, but for text that it would mangle, such as the syllable NA."""
    import pandas

    if not table:
        return pandas.DataFrame()
    with tempfile.TemporaryDirectory() as folder:
        write_csv(path := Path(folder, "table.csv"), table)
        frame = pandas.read_csv(path, keep_default_na=False, na_values=[""], low_memory=False, skip_blank_lines=False)
    frame.columns = pandas.Index(table)
    for name, values in table.items():
        if values.dtype.kind in "OU":
            text = pandas.Series([cell or None for cell in values.tolist()])
            if frame[name].dtype.kind not in "if" or frame[name].nunique() != text.nunique():
                frame[name] = text
    return frame


def live_figure(figure: Figure) -> "matplotlib.figure.Figure":
    """The figure as it is exported, still open to change. A notebook shows it whether or not pyplot is in use."""
    with drawn(figure) as page:
        page.stale_callback = None
        page.set_dpi(SCREEN_DPI)

    def as_png() -> bytes:
        page.savefig(file := io.BytesIO(), format="png", dpi=SCREEN_DPI)
        return file.getvalue()

    vars(page)["_repr_png_"] = as_png
    return page
