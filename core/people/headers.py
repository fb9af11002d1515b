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
    if _has_usual_names(top[0]) and top[0].filled >= max(row.filled for row in top[:20]):
        return 0
    widths = Counter(row.filled for row in top)
    width = max(widths, key=lambda filled: (widths[filled], filled))
    first = next((at for at, row in enumerate(top) if _may_be_header(row, width)), 0)
    near = [at for at, row in enumerate(top[first : first + 8], first) if _may_be_header(row, width)]
    known = [at for at in near if _has_usual_names(top[at])]
    wordy = [at for at in near[:3] if not any(map(is_number, top[at].cells))]
    full = [at for at in wordy if top[at].filled + (not top[at].cells[0]) >= width]
    return (known or ([] if usual("score", top[first].cells) else full) or [first])[0]


def _has_usual_names(row: Row) -> bool:
    return bool(usual("participant", row.cells[:500]) and usual("score", row.cells[:500]))


def _may_be_header(row: Row, width: int) -> bool:
    """One name may be missing, as it is over the numbers that R and pandas give their rows."""
    if row.filled + (row.filled > 1 or not row.cells[0]) < width:
        return False
    return 2 * len({cell for cell in row.cells if cell and not NUMBER.fullmatch(cell)}) > row.filled


def count_labels(header: Row, below: list[Row]) -> int:
    """How many rows under the header only describe the columns again, with a question's text, a unit or a code."""
    for at, row in enumerate(below[:2]):
        if row.filled > 1 and all(cell.startswith("{") for cell in row.cells if cell):
            return at + 1
    count = 0
    for at, row in enumerate(below[:3]):
        cells = [cell for cell in row.cells if cell]
        if any(map(NUMBER.fullmatch, cells)):
            break
        if count == at and all(cell.startswith(("(", "[")) for cell in cells):
            count = at + 1
            continue
        if row.filled < header.filled - 1:
            break
        data = [later for later in below[at + 1 : at + 30] if any(map(is_number, later.cells))]
        worded = sum(
            is_text(cell)
            and any(is_number(later.cell(column)) for later in data)
            and not any(is_text(later.cell(column)) for later in data)
            for column, cell in enumerate(row.cells[:200])
        )
        echoed = any(cell and heading(name) == heading(cell) for name, cell in zip(header.cells, row.cells))
        if worded and worded + echoed >= 2:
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
    longer = all(len(row.cells) == len(header.cells) + 1 and row.cells[-1] for row in below)
    return longer and len({row.cells[0] for row in below}) == len(below)
