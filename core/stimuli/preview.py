"""What the window shows and plays of a sample's stimuli before they are exported."""

import numpy as np

from core.outputs.figure import BLUE, VERMILION, Axis, Figure, Panel, Series
from core.outputs.report import Report
from core.outputs.table import Table, stacked
from core.sound.track import Track
from core.sound.voices import Voice
from core.stimuli.sample import Person
from core.stimuli.tables import Stimuli, list_rows, overview
from core.streams.material import Material
from core.wording import counted, shortened

PLAYED_SECONDS = 30
DRAWN_UNITS = 16
POINTS = 600  # of the waveform


def stimuli_report(stimuli: Stimuli, voice: Voice | None) -> Report:
    """`voice` is the first person's."""
    report, first = Report(notes=list(stimuli.notes)), stimuli.people[0]
    report.add_table("manifest", "Who hears what", overview, stimuli)
    if first.tests:
        report.add_table("test", f"Trials of {first.name}", _first_list, first)
        report.add_table("audit", "Test items", dict, stimuli.audit)
    report.add_table("balance", "Balance", dict, stimuli.balance)
    if voice:
        report.add_figure("waveform", f"The start of {first.name}'s stream", waveform, first, voice)
    return report


def _first_list(person: Person) -> Table:
    rows = stacked([list_rows(person, person.tests[0])])
    return {name: cells for name, cells in rows.items() if not name.endswith(("_list", "item", "item_foil"))}


def clock(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    return " ".join([f"{minutes:,} min"] * bool(minutes) + [f"{rest} s"] * bool(rest or not minutes))


def summary(stimuli: Stimuli) -> str:
    """How long the streams last, how many trials follow, and how large the sound is."""
    sound, people = stimuli.sound, stimuli.people
    seconds = [sum(sound.stream_seconds(Material(block.stream)) for block in person.blocks) for person in people]
    trials = [sum(len(test.order) for test in person.tests) for person in people]
    lasts = " to ".join(dict.fromkeys(map(clock, (min(seconds), max(seconds)))))
    asked = f"{min(trials):,} to " * (min(trials) < max(trials)) + counted(max(trials), "trial")
    size = sound.stream_bytes(materials[-1] for materials in stimuli.languages.values())
    parts = [f"Each person hears {lasts} of stream, and takes {asked if max(trials) else 'no test'}."]
    if sound.audible:
        amount = f"{size / 1e9:,.1f} GB" if size >= 1e9 else f"{size / 1e6:.0f} MB"
        parts.append(f"Sound: {counted(len(stimuli.languages), 'different stream')}, {amount}.")
    return " ".join(parts)


def stream_start(person: Person, voice: Voice) -> np.ndarray:
    """The first samples of the file that the person would hear."""
    return Track(person.blocks[0].stream, voice, voice.sound.ramp_ms).samples(
        0, PLAYED_SECONDS * voice.sound.sample_rate
    )


def first_trial(person: Person, voice: Voice) -> np.ndarray:
    """The items of the person's first trial, with half a second after each."""
    test, gap = person.tests[0], np.zeros(voice.sound.samples(500), np.int16)
    items = test.material.items.take(test.played[0][test.played[0] >= 0]).tuples()
    return np.concatenate([np.append(Track.of_item(one, test.material.labels, voice).samples(), gap) for one in items])


def waveform(person: Person, voice: Voice) -> Figure:
    """The outline of the first units' sound, with words in alternating colours."""
    stream, rate = person.blocks[0].stream, voice.sound.sample_rate
    track, count = Track(stream, voice, voice.sound.ramp_ms), min(len(stream), DRAWN_UNITS)
    words = np.zeros(1) if stream.word_starts is None else stream.word_starts
    series, width = [], track.unit_samples
    edges = np.arange(0, width, -(-width * count // POINTS))
    for at, onset in enumerate(track.onsets[:count].tolist()):
        samples = track.samples(onset, onset + width) / 32768
        outline = np.column_stack([np.minimum.reduceat(samples, edges), np.maximum.reduceat(samples, edges)])
        colour = BLUE if np.searchsorted(words, at, side="right") % 2 else VERMILION
        series.append(Series((onset + edges.repeat(2)) / rate, outline.ravel(), colour=colour))
    top = 1.5 * max(float(np.abs(one.y).max()) for one in series) or 1
    labels = [
        ((onset + width / 2) / rate, top, shortened(stream.text(at, at + 1), 6))
        for at, onset in enumerate(track.onsets[:count])
    ]
    panel = Panel(series, Axis("Seconds"), Axis("Amplitude", (-top, top)), words=labels)
    return Figure([panel], 1, "" if stream.word_starts is None else "The colour changes with each word.")
