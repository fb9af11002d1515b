import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.errors import InputError
from core.inputs.attachment import Attachment
from core.report.stimuli import stream_lines
from core.streams import stream as limits
from core.streams.corpus import Corpus
from tests.helpers import KEY, material_of, sentences_of

CHAT = (
    "@UTF8\n@Begin\n@Participants:\tCHI Child, MOT Mother\n*MOT:\tlook [!] here !\n@Comment:\tx\n*CHI:\tball ?\n@End\n"
)
FRANK = "Lexicon: aB\tcd\t\n\nTraining Sentences:\naBcd \ncdaBcd\n\nTest Items:\naB\tBc \ncd\tda"


def read(text, **settings):
    corpus = Corpus(text=text, **settings)
    return corpus.understood_as, "/".join(map(" ".join, sentences_of(corpus.make(KEY).stream)))


@pytest.mark.parametrize(
    ("text", "settings", "format", "units"),
    [
        ("a\nb c\nb c d\na", {}, "spaced", "a/b c/b c d/a"),
        ("ab cd\n\n   \nef\tab\r\n", {}, "spaced", "ab cd/ef ab"),
        ("UB a UB\nD# k# NA nan", {}, "spaced", "UB a UB/D# k# NA nan"),
        ("a b # c\nd", {"pause": "#", "line_breaks": False}, "spaced", "a b/c d"),
        ("D6 b#k\n(7", {"format": "characters"}, "characters", "D 6 b # k/( 7"),
        ("D6 b#k\n(7", {"format": "characters", "level": "words"}, "characters", "D6 b#k/(7"),
        ("abcabcabcabc\nab", {"format": "characters", "line_breaks": False}, "characters", " ".join("abcabcabcabcab")),
        ("abcabcabcq\u0303", {}, "characters", "a b c a b c a b c q\u0303"),
        ("pa/bi/\nku//ti/bu//\r\n", {}, "slashes", "pa bi ku/ti bu"),
        ("pi|ɾu|ɡo", {}, "bars", "pi ɾu ɡo"),
        ("pa,bi,ku\nti;bu;;", {}, "commas", "pa bi ku/ti bu"),
        ("dA\nrO\n\npi\nda\n", {}, "lines", "dA rO pi da"),
        ("j uː ;eword tʃ iː z ;eword", {}, "tagged", "j uː tʃ iː z"),
        ("b a ;esyll n a ;esyll ;eword x ;esyll ;eword", {"level": "syllables"}, "tagged", "ba na x"),
        ("b a ;esyll n a ;esyll ;eword x ;esyll ;eword", {"level": "words"}, "tagged", "bana x"),
        (FRANK, {}, "frank", "a B c d/c d a B c d"),
        (CHAT, {}, "chat", "look here/ball"),
        (CHAT.replace("look ", "look\xa0"), {}, "chat", "look here/ball"),
        (CHAT, {"speakers": "mot"}, "chat", "look here"),
    ],
)
def test_formats(text, settings, format, units):
    assert read(text, **settings) == (format, units)


def test_words_and_tests_that_a_file_marks():
    assert material_of("j uː ;eword tʃ iː z ;eword", format="auto").stream.counts()["words"] == 2
    assert material_of("a b").stream.counts()["words"] is None
    frank = material_of(FRANK, format="auto")
    assert frank.stream.word_starts.tolist() == [0, 2, 4, 6, 8]
    assert frank.test.names == ("a B", "B c", "c d", "d a")


def test_two_spellings_of_a_letter_are_one_unit_and_two_cases_are_two():
    assert material_of("\u00f1e n\u0303e Ñe").stream.counts()["unit_types"] == 2


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_encodings_and_line_ends(tmp_path, encoding, ending):
    (tmp_path / "s.txt").write_bytes(f"ñe ça{ending}é ñe{ending}".encode(encoding))
    stream = Corpus(file=Attachment.read(tmp_path / "s.txt")).make(KEY).stream
    assert sentences_of(stream) == [["ñe", "ça"], ["é", "ñe"]]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "no units"),
        (b"n,a,b\n1,pa,x\n2,bi,y", "a table"),
        (b"{\\rtf1 pa bi}", "not a text file"),
        (b" \n\n", "no units"),
        (b"PK\3\4\0\0\1", "not a text file"),
    ],
)
def test_unreadable_files_are_named(tmp_path, data, message):
    (tmp_path / "bad.txt").write_bytes(data)
    with pytest.raises(InputError, match=f"^bad.txt: .*{message}"):
        Corpus(file=Attachment.read(tmp_path / "bad.txt")).make(KEY)


def test_a_stream_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "MAX_UNITS", 100)
    with pytest.raises(InputError, match="limit of 100 units"):
        material_of("limit " * 101)


def test_marks_survive_the_edge_of_a_block():
    stream = material_of("ab c\n" * 30_000, format="characters").stream
    assert stream.counts() == {"units": 90_000, "unit_types": 3, "sentences": 30_000, "words": 60_000}


sentences = st.lists(
    st.lists(st.text("abÑ#ɾ=@$<&'ː", min_size=1, max_size=3), min_size=1, max_size=5), min_size=1, max_size=6
)


@given(
    sentences,
    st.sampled_from(
        [("spaced", " ", "\n"), ("slashes", "/", "//\n"), ("bars", "|", "\n"), ("tagged", " ;eword ", "\n")]
    ),
)
def test_any_stream_survives_writing_and_reading(lines, style):
    format, between, end = style
    stream = material_of("".join(between.join(line) + end for line in lines), format=format).stream
    assert sentences_of(stream) == lines
    assert sentences_of(material_of("".join(stream_lines(stream))).stream) == lines


@given(st.text('ab /|;,\n\t"*@:#eword', max_size=40))
def test_any_text_is_read_or_refused_in_words(text):
    try:
        stream = material_of(text, format="auto").stream
    except InputError as error:
        assert str(error).startswith("text: ")
    else:
        assert stream.sentence_starts[0] == 0 and all(label.strip() for label in stream.labels)


HEARD = "pA bi ku tu dA rO NA nan"


@pytest.mark.parametrize(
    "pairs",
    [
        "pAbiku,tudArO,CAB\nNA,nan",
        "pA bi ku\ttu-dA-rO\tCAB\t\nNA\tnan\t\t",
        "\ufeffMy test;;\n;;\nKIND;Foil ;Word\nCAB;tudArO;pAbiku\n;nan;NA\n;;",
        'word,foil,kind\r\n"pAbiku", "tudArO", CAB\r\n\r\nNA,nan,',
    ],
)
def test_pairs_as_people_write_them(pairs):
    test = material_of(HEARD, pairs).test
    assert (test.names, test.kinds) == (("pA bi ku", "tu dA rO", "NA", "nan"), ("CAB", "foil"))


@pytest.mark.parametrize(
    ("heard", "pairs", "message"),
    [
        (
            HEARD,
            "pAbiku\ttudArO\n\npAbiku\ttudAro",
            r"row 3: 'tudAro' cannot be cut .* at 'ro' \(the stream has 'rO'\)",
        ),
        (HEARD, "correct item,wrong item\npAbiku,tudArO", "row 1: none of its units"),
        (HEARD, "pA bi kU, tu dA rO", "row 1: the stream has 'ku', but no 'kU'"),
        (HEARD, "pAbiku, pA bi ku", "row 1: the word and the foil are the same"),
        ("a ab b c", "abc, c", "row 1: 'abc' can be cut as"),
        (HEARD, "pAbiku, tudArO\npAbiku", "row 2: a pair needs"),
        (HEARD, 'pAbiku, "tudArO', "quotation mark"),
    ],
)
def test_bad_pairs_are_refused_at_their_row(heard, pairs, message):
    with pytest.raises(InputError, match=message):
        material_of(heard, pairs)


def test_a_long_transcript_is_read_whole():
    turns = "".join(f"*{'MOT' if n % 2 else 'CHI'}:\tw{n} and\n\tmore .\n%com:\tnoise\n" for n in range(1000))
    stream = material_of(f"@Begin\n{turns}@End\n", format="chat", speakers="MOT").stream
    assert sentences_of(stream) == [[f"w{n}", "and", "more"] for n in range(1, 1000, 2)]
