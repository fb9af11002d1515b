"""Bundled studies and the icon."""

from pathlib import Path

STUDIES = Path(__file__).parent / "studies"
ICON = Path(__file__).parent / "icon.svg"
# The studies in the order to meet them in; the rest follow by name.
FIRST = (
    "first-look",
    "chunking-simple",
    "chunking-recursive",
    "chunking-rich",
    "chunking-categories",
    "frank2010",
    "frank2010-rivals",
    "frank2010-fit",
    "frank2010-compare",
    "literature",
)
# The studies with people that `literature` runs over. They open by name, and stay out of the menu.
LITERATURE = {"frank2010": STUDIES / "frank2010.toml"} | {
    path.stem: path for path in sorted((STUDIES / "literature").glob("*.toml"))
}


def named_studies() -> dict[str, Path]:
    """Every study that comes with rrgui, by its name."""
    return LITERATURE | {path.stem: path for path in sorted(STUDIES.glob("*.toml"))}
