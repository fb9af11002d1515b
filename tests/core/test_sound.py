"""Sound, measured on the files that are written."""

import numpy as np
import pytest
import soundfile
from scipy.signal import correlate

from core.errors import InputError
from core.export.stimuli import export_sample
from core.sound import speech, track
from core.sound.clips import stretched
from core.sound.tones import named_pitches
from core.streams.sound import Sound
from core.study.files import load, save
from tests.helpers import rows_of, study_of

WORDS = {"words": ["pa bi ku", "ti bu do", "go la tu"], "tokens": 24}
UNITS = " ".join(WORDS["words"]).split()
needs_espeak = pytest.mark.skipif(not speech.program(), reason="eSpeak NG is not installed")


def vowel(pitch, seconds, rate):
    time = np.arange(round(seconds * rate)) / rate
    return sum(np.cos(2 * np.pi * pitch * k * time) / k for k in range(1, 6)) / 3


def pitch_of(samples, rate):
    return np.abs(np.fft.rfft(samples * np.hanning(len(samples)), 4 * rate)).argmax() / 4


@pytest.fixture
def recordings(tmp_path):
    """As people make them: of any length, level, rate and format, with noise around them and other files beside."""
    (folder := tmp_path / "syllables").mkdir()
    (folder / "notes.txt").write_text("Recorded on Monday")
    random = np.random.default_rng(0)
    for at, unit in enumerate(UNITS):
        rate, level = (44100, 22050, 48000)[at % 3], 0.9 / (1 + at)
        samples = np.pad(vowel(110 + 15 * at, 0.17 + 0.025 * at, rate), (rate // (2 + at), rate // 3))
        samples = level * (samples + random.normal(0.05, 0.004, len(samples)))
        channels = np.column_stack([0 * samples, samples]) if at % 2 else samples
        soundfile.write(folder / (f"{unit.upper()}.WAV" if at % 4 else f"{unit}.flac"), channels, rate)
    return folder


def exported(folder, sound, stream=WORDS, **more):
    notes = export_sample(study_of(stream=stream, sound=sound, **more), 1, folder)
    samples, rate = soundfile.read(folder / "sound/01/stream.wav")
    return samples, rate, rows_of(folder / "sound/01/onsets.csv"), notes


def pieces(samples, rows):
    return np.array([samples[int(row["onset_sample"]) : int(row["end_sample"])] for row in rows])


@pytest.mark.parametrize("source", ["tones", "recordings", pytest.param("speech", marks=needs_espeak)])
def test_units_are_exactly_in_place_equally_loud_and_without_clicks(tmp_path, recordings, monkeypatch, source):
    monkeypatch.setattr(track, "BLOCK", 50_001)
    sound = {"source": source, "recordings": recordings, "syllable_ms": 233, "pause_ms": 71, "sample_rate": 44100}
    samples, rate, rows, _ = exported(out := tmp_path / "out", sound)
    length, pause = 10275, 3131
    assert [int(row["onset_sample"]) for row in rows] == [length * at + pause * (at // 12) for at in range(72)]
    assert rate == 44100 and len(samples) == 72 * length + 5 * pause
    heard = pieces(samples, rows)
    assert np.sum(heard**2) == pytest.approx(np.sum(samples**2))  # so the pauses are silent
    assert np.sqrt(np.mean(heard**2, axis=1)) == pytest.approx(0.07, rel=1e-3)
    assert np.abs(heard[:, [0, 1, -2, -1]]).max() < 1e-4
    for row in rows_of(out / "sound/01/item-onsets.csv"):  # a unit is the same wherever it stands, also in the test
        [alone] = pieces(soundfile.read(out / row["file"])[0], [row])
        assert (heard[[one["unit"] == row["unit"] for one in rows]] == alone).all()
    assert correlate(samples[: 3 * length], heard[1], "valid").argmax() == length
    # No unit keeps silence at its edges, which would be a gap that only some joins have.
    assert (np.abs(heard[:, :1100]).max(axis=1) > 0.002).all() and (np.abs(heard[:, -1100:]).max(axis=1) > 0.002).all()


def test_each_trial_names_the_files_of_its_items(tmp_path):
    exported(tmp_path, {"source": "tones"})
    units = {}
    for row in rows_of(tmp_path / "sound/01/item-onsets.csv"):
        units.setdefault(row["file"], []).append(row["unit"])
    trials = rows_of(tmp_path / "p001/test.csv")
    assert trials and all(units[row[f"{at}_sound"]] == row[at].split() for row in trials for at in ("first", "second"))


def test_recordings_keep_their_pitch_and_travel_with_the_study(tmp_path, recordings):
    samples, rate, rows, _ = exported(tmp_path / "out", {"recordings": recordings})
    pitches = {row["unit"]: pitch_of(piece, rate) for row, piece in zip(rows, pieces(samples, rows))}
    assert pitches == pytest.approx({unit: 110 + 15 * at for at, unit in enumerate(UNITS)}, abs=1.5)
    save(study := load(tmp_path / "out" / "study.toml"), tmp_path / "s.toml")
    assert load(tmp_path / "s.toml").sound == study.sound == Sound.parse({"recordings": recordings})


@pytest.mark.parametrize("length", [480, 6000, 12_000, 30_000])
def test_stretching_leaves_a_steady_tone_steady(length):
    longer = stretched(np.sin(2 * np.pi * 400 / 48_000 * np.arange(11_000)), length, 1200)
    peaks = np.abs(longer[: length // 150 * 150]).reshape(-1, 150).max(axis=1)
    assert len(longer) == length and peaks == pytest.approx(1, abs=0.05)
    assert pitch_of(longer, 48_000) == pytest.approx(400, rel=0.02)


def test_tones_move_as_far_within_words_as_between(tmp_path):
    """In alphabetical order these words would be runs of semitones."""
    stream = {"words": ["a b c", "d e f", "g h i", "j k l"], "tokens": 120, "sentence_length": 0}
    samples, rate, rows, notes = exported(tmp_path, {"source": "tones", "syllable_ms": 50}, stream)
    measured = {row["unit"]: piece for row, piece in zip(rows, pieces(samples, rows))}
    assert all(pitch_of(measured[row["unit"]], rate) == pytest.approx(float(row["hertz"]), abs=1) for row in rows[:12])
    steps = np.abs(np.diff(12 * np.log2([float(row["hertz"]) for row in rows])))
    between = np.diff([int(row["word"]) for row in rows]) > 0
    assert steps[between].mean() == pytest.approx(steps[~between].mean(), abs=0.1)
    notes = exported(tmp_path / "runs", {"source": "notes"}, {"words": ["C C# D", "A A# B"], "tokens": 8})[3]
    assert any("Pitch may mark words" in note.text for note in notes)


def test_units_that_name_their_pitch():
    expected = {"A": 440, "C": 261.63, "F#": 369.99, "Bb3": 233.08, "b": 493.88, "500Hz": 500, "312.5": 312.5}
    assert named_pitches(list(expected), Sound()) == pytest.approx(expected, abs=0.01)


def test_the_streams_fade_is_only_at_its_ends(tmp_path):
    plain, rate, *_ = exported(tmp_path / "a", {"source": "tones"})
    faded = exported(tmp_path / "b", {"source": "tones", "ramp_ms": 2000})[0]
    assert (faded[2 * rate : -2 * rate] == plain[2 * rate : -2 * rate]).all()
    for middle in (rate * 9 // 8, -rate * 9 // 8):
        near = slice(middle - 300, middle + 300)
        assert faded[near].std() / plain[near].std() == pytest.approx(np.sin(np.pi / 2 * 9 / 16) ** 2, abs=0.01)


def test_a_unit_sounds_the_same_in_every_phase(tmp_path):
    phases = [{"name": "A"}, {"name": "B", "stream": {"words": ["ku pa ze", "bi mo do"]}}]
    export_sample(
        study_of(stream=WORDS, sound={"source": "tones"}, experiments=[{"name": "x", "phases": phases}]), 1, tmp_path
    )
    first, second = ({r["unit"]: r["hertz"] for r in rows_of(tmp_path / f"sound/01/onsets-{at}.csv")} for at in (1, 2))
    assert first["ku"] == second["ku"] and len(set((first | second).values())) == 11
    assert [soundfile.info(tmp_path / row["stream_sound"]).duration for row in rows_of(tmp_path / "manifest.csv")] == [
        20.5
    ] * 2


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda folder: (folder / "pa.flac").unlink(), "no recording of pa"),
        (lambda folder: (folder / "pa.flac").write_text("text"), "pa.flac: it cannot be read as sound"),
        (lambda folder: soundfile.write(folder / "pa.flac", np.zeros(9000), 8000), "pa.flac: it is silent"),
        (lambda folder: soundfile.write(folder / "pa.flac", vowel(99, 31, 8000), 8000), "limit of 30 s"),
        (lambda folder: soundfile.write(folder / "pa.wav", vowel(99, 1, 8000), 8000), "several recordings"),
        (lambda folder: (folder / "BI.WAV").write_bytes((folder / "KU.WAV").read_bytes()), "would sound the same"),
    ],
)
def test_bad_recordings_are_refused_and_nothing_is_written(tmp_path, recordings, damage, message):
    damage(recordings)
    with pytest.raises(InputError, match=message):
        exported(tmp_path / "out", {"recordings": recordings})
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("sound", "stream", "message"),
    [
        ({"source": "speech"}, WORDS, "eSpeak NG, which is not installed"),
        ({"source": "recordings"}, WORDS, "choose the folder"),
        ({"source": "notes"}, WORDS, "name no audible pitch"),
        ({"source": "tones"}, {"types": 30}, "limit for tones is 48"),
    ],
)
def test_sound_that_cannot_be_made(tmp_path, monkeypatch, sound, stream, message):
    monkeypatch.setattr(speech, "program", lambda: None)
    with pytest.raises(InputError, match=message):
        exported(tmp_path, sound, stream)


@needs_espeak
def test_a_voice_that_espeak_lacks(tmp_path):
    with pytest.raises(InputError, match="cannot speak with 'nosuch'"):
        exported(tmp_path, {"source": "speech", "voice": "nosuch"})
