"""The `[test]` of a study: the user's pairs, or words against foils made from a designed language."""

from typing import Literal, Self

import numpy as np
from pydantic import model_validator

from core.errors import InputError, error_context
from core.inputs.attachment import Attachment, tidy
from core.inputs.rows import file_rows, text_rows
from core.settings import Settings, setting
from core.streams.material import Lexicon, Material
from core.streams.pairs import MAX_PAIRS, typed_test
from core.streams.stream import Segment, Segments, Test


class TestSettings(Settings):
    __test__ = False  # not pytest's kind

    pairs: str = ""
    file: Attachment | None = None
    foils: Literal["part-word", "late part-word", "non-word"] = setting(
        "part-word",
        "Foils",
        "From words ABC and DEF: the part-word CDE or BCD, or a non-word with one syllable from each word.",
        names=("Part-words (CDE)", "Part-words (BCD)", "Non-words"),
    )
    pairing: Literal["random", "all", "matched"] = setting(
        "random",
        "Pairs",
        "Which foils of a word's length it is set against.",
        names=("Drawn at random", "Every word with every foil", "Each word with one foil"),
    )
    trials: int = setting(30, "Trials", "How many pairs are drawn.", 1, MAX_PAIRS, slider=(1, 100))

    @model_validator(mode="after")
    def _one_list(self) -> Self:
        if self.file and self.pairs.strip():
            raise ValueError("give either 'file' or 'pairs'")
        return self

    @property
    def typed(self) -> bool:
        return bool(self.file or self.pairs.strip())

    def unused(self) -> dict[str, str]:
        if self.typed:
            return dict.fromkeys(["foils", "pairing", "trials"], "the pairs are listed")
        return {} if self.pairing == "random" else {"trials": "the pairs are not drawn"}

    def make(self, material: Material, key: np.uint64) -> Test | None:
        if not self.typed:
            return self._designed(material, material.lexicon, key) if material.lexicon else material.test
        if material.lexicon and material.lexicon.generated:
            raise InputError("listed pairs need typed words, because every generated language has other words")
        rows = file_rows(self.file) if self.file else None
        with error_context(self.file.name if self.file else "pairs"):
            return typed_test(text_rows(tidy(self.pairs)) if rows is None else rows, material.stream)

    def _foil(self, words: tuple[Segment, ...], before: int, after: int) -> Segment:
        if self.foils == "part-word":
            return words[before][-1:] + words[after][:-1]
        if self.foils == "late part-word":
            return words[before][1:] + words[after][:1]
        donors = [words[(after + i) % len(words)] for i in range(len(words[after]))]
        return tuple(donor[min(i, len(donor) - 1)] for i, donor in enumerate(donors))

    def _designed(self, material: Material, lexicon: Lexicon, key: np.uint64) -> Test | None:
        words, real = lexicon.words, set(lexicon.words)
        made = {after: self._foil(words, before, after) for before, after in lexicon.joins}
        foils = {k: foil for k, foil in made.items() if foil not in real and len(foil) > 1}
        by_length: dict[int, list[int]] = {}
        for k, foil in foils.items():
            by_length.setdefault(len(foil), []).append(k)
        tested = [k for k in lexicon.tested if len(words[k]) in by_length]
        if not tested:
            return None
        rivals = [by_length[len(words[k])] for k in tested]
        if self.pairing == "all":
            if sum(map(len, rivals)) > MAX_PAIRS:
                raise InputError(f"pairing: that would be more than {MAX_PAIRS:,} pairs; draw them at random")
            pairs = [(k, foil) for k, some in zip(tested, rivals) for foil in some]
        elif self.pairing == "matched":
            pairs = [(k, k if k in some else some[i % len(some)]) for i, (k, some) in enumerate(zip(tested, rivals))]
        else:  # each trial moves on by at least one word, so that none is asked twice running
            moves, picks = np.random.default_rng(key).random((2, self.trials))
            asked = (np.cumsum(1 + (moves * (len(tested) - 1)).astype(int)) + int(key) % len(tested)) % len(tested)
            pairs = [(tested[i], rivals[i][int(u * len(rivals[i]))]) for i, u in zip(asked.tolist(), picks.tolist())]
        used = sorted(
            {("word", k) for k, _ in pairs} | {("foil", k) for _, k in pairs}, key=lambda i: (i[0] != "word", i)
        )
        number = {item: at for at, item in enumerate(used)}
        items = [words[k] if role == "word" else foils[k] for role, k in used]
        names = [f"{role} {k + 1}" for role, k in used] if lexicon.generated else material.spell(items)
        trials = np.array([(number["word", word], number["foil", foil]) for word, foil in pairs])
        return Test(Segments.of(items), tuple(names), trials, (self.foils,) * len(pairs))
