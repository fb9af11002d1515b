"""Tells the lines that name a table's columns from those that hold its data."""

from collections import Counter

from core.inputs.rows import Row, heading
from core.people.cells import NUMBER, is_number, is_text
from core.people.names import usual


def find_header(top: list[Row], wanted: str = "") -> int:
    """Which of a file's first rows is its header: the widest that has the `wanted` column, or else the first that is as
    wide as the data and made of different words. Anything above it is a title."""
    if wanted and (named := [at for at, row in enumerate(top) if heading(wanted) in map(heading, row.cells)]):
        return max(named, key=lambda at: top[at].filled)
    widths = Counter(row.filled for row in top)
    width = max(widths, key=lambda filled: (widths[filled], filled))
    fitting = []
    for at, row in enumerate(top):
        words = {cell for cell in row.cells if cell and not NUMBER.fullmatch(cell)}
        if row.filled + (row.filled > 1 or not row.cells[0]) >= width and 2 * len(words) > row.filled:
            fitting.append(at)
            if len(fitting) == 8:
                break
    known = [at for at in fitting if usual("score", top[at].cells) and usual("participant", top[at].cells)]
    wordy = [at for at in fitting if not any(map(is_number, top[at].cells))]
    full = [at for at in wordy if top[at].filled + (not top[at].cells[0]) >= width and at - wordy[0] < 3]
    if full and full[0] > wordy[0] and not usual("score", top[wordy[0]].cells):
        return (known or full)[0]
    return (known or fitting or [0])[0]


def count_labels(header: Row, below: list[Row]) -> int:
    """How many rows under the header only describe the columns again, with a question's text, a unit or a code."""
    count = 0
    for at, row in enumerate(below[:3]):
        cells = [cell for cell in row.cells if cell]
        if any(map(is_number, cells)):
            break
        if all(cell.startswith(("{", "(", "[")) for cell in cells):
            count = at + 1
            continue
        data = [later for later in below[at + 1 : at + 30] if any(map(is_number, later.cells))]
        worded = sum(
            is_text(cell)
            and any(is_number(later.cell(column)) for later in data)
            and not any(is_text(later.cell(column)) for later in data)
            for column, cell in enumerate(row.cells[:200])
        )
        echoed = any(cell and heading(name) == heading(cell) for name, cell in zip(header.cells, row.cells))
        if worded and worded + echoed >= 2 and row.filled >= header.filled - 1:
            count = at + 1
    return count


def repeats(header: Row, row: Row) -> bool:
    """Whether the row is the header of another file that was joined on, whose columns may differ a little."""
    first, second = ({heading(cell) for cell in line.cells if cell} for line in (header, row))
    shared = len(first & second)
    return first == second or (
        shared > 1 and 3 * shared >= 2 * min(len(first), len(second)) and not any(map(NUMBER.fullmatch, row.cells))
    )


def has_row_names(header: Row, below: list[Row]) -> bool:
    """Whether each row starts with a name of its own that the header has no cell for, as R's write.table writes."""
    return (
        len(below) > 1
        and all(len(row.cells) == len(header.cells) + 1 and row.cells[0].isdecimal() for row in below)
        and len({row.cells[0] for row in below}) == len(below)
        and all(row.cells[-1] for row in below)
    )
