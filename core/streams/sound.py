"""The `[sound]` of a study: how long its syllables and pauses last."""

from core.settings import Settings, setting
from core.streams.material import Material


class Sound(Settings):
    syllable_ms: int = setting(250, "Syllable (ms)", "How long each syllable lasts.", 10, 5000, slider=(100, 600))
    pause_ms: int = setting(500, "Pause (ms)", "The silence between sentences.", 0, 10_000, slider=(0, 2000))

    def listening_seconds(self, material: Material) -> float:
        """Of the stream, and of every item in the test with a pause before it. The time to answer is not counted."""
        return self.stream_seconds(material) + self.test_seconds(material)

    def stream_seconds(self, material: Material) -> float:
        return self._seconds(len(material.stream), len(material.stream.sentence_starts) - 1)

    def test_seconds(self, material: Material) -> float:
        if not (test := material.test):
            return 0.0
        offered = test.pairs[test.pairs >= 0]
        return self._seconds(int(test.items.lengths[offered].sum()), len(offered))

    def _seconds(self, syllables: int, pauses: int) -> float:
        return (syllables * self.syllable_ms + pauses * self.pause_ms) / 1000
