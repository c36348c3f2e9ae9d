from random import Random
from textwrap import wrap

import pytest
from regretproof.errors import InputError
from regretproof.inductors.automata import read_sequences, read_symbols


@pytest.fixture
def read(tmp_path):
    def read(text, **options):
        (tmp_path / "data.csv").write_bytes(text.encode())
        return read_symbols(tmp_path / "data.csv", **options)

    return read


@pytest.mark.parametrize(
    "text",
    [
        "01101",
        "\ufeff01101\r\n",
        '"01101"\n',
        "011\n01\n",
        "011 01",
        "[0, 1, 1, 0, 1]\n",
        "0 1 1 0 1",
        "0,1,1,0,1,\n",
        "0;1;1;0\n1\n",
        "0\n1\n\n1\n0\n1\n",
        "# flips, day 1\n01101\n",
        "Flips, day 1\n0 1 1 0 1\n",
        "Flips 2024\n\noutcome\n0\n1\n1\n0\n1\n",
        "SYMBOL\n0\n1\n1\n0\n1\n",
        "y\n0\n1\n1\n0\n1\n",
        "sep=;\nt;Symbol\n1;0\n2;1\n3;1\n;\n4;0\n5;1\n",
        "Flips,,\nt,label,\n1,0,\n2,1,\n3,1,\n4,0,\n5,1,\n",
    ],
)
def test_a_file_as_people_save_it(read, text):
    data = read(text)
    assert (data.alphabet, data.symbols) == (["0", "1"], [0, 1, 1, 0, 1])


@pytest.mark.parametrize(
    ("text", "options", "alphabet", "symbols"),
    [
        ("THH", {}, ["H", "T"], [1, 0, 0]),
        ("coin\nT\nH\nH", {}, ["H", "T"], [1, 0, 0]),
        ("Coin data\ntoss\nT\nH\nH", {}, ["H", "T"], [1, 0, 0]),
        ("y\nn\nn", {}, ["n", "y"], [1, 0, 0]),
        ("10\n9\n-1\n9", {}, ["-1", "9", "10"], [2, 1, 0, 1]),
        ("sun\nrain\nsun", {}, ["rain", "sun"], [1, 0, 1]),
        ("000", {}, ["0"], [0, 0, 0]),
        ("111", {"alphabet": "10"}, ["0", "1"], [1, 1, 1]),
        ("a1A", {"alphabet": "1Aa"}, ["1", "A", "a"], [2, 0, 1]),
        ("10\n11\n10", {"alphabet": "10,11"}, ["10", "11"], [0, 1, 0]),
        ("10\n11", {"alphabet": "01"}, ["0", "1"], [1, 0, 1, 1]),
        ("day,Sky\n1,sun\n2,fog\n3,sun", {"column": "sky"}, ["fog", "sun"], [1, 0, 1]),
        ("t,label\n1,02\n2,01\n3,02", {}, ["01", "02"], [1, 0, 1]),
        ("02\n01\n02", {"column": "1"}, ["01", "02"], [1, 0, 1]),
        ("x\nT\nH", {"column": "x"}, ["H", "T"], [1, 0]),
        ("['T', 'H']", {}, ["H", "T"], [1, 0]),
        ("the\nvalue\nof\nthe\nof", {}, ["of", "the", "value"], [1, 2, 0, 1, 0]),
        ("of a value of it\nit\nof it", {}, ["a", "it", "of", "value"], [2, 0, 3, 2, 1, 1, 2, 1]),
        ("of internationalisation of", {}, ["internationalisation", "of"], [1, 0, 1]),
        ("t,y\n1,light rain\n2,fog", {"alphabet": "light rain, fog"}, ["fog", "light rain"], [1, 0]),
        (f"{1:.18e}\n{0:.18e}", {}, [f"{0:.18e}", f"{1:.18e}"], [1, 0]),
        ("\u00e9ae\u0301", {}, ["a", "\u00e9"], [1, 0, 1]),
        ("# . .", {}, ["#", "."], [0, 1, 1]),
        ("day,sky\n1,sun\n2,rain", {"column": "2"}, ["rain", "sun"], [1, 0]),
        ("1,0\n2,1\n3,1", {"column": "2"}, ["0", "1"], [0, 1, 1]),
    ],
)
def test_other_alphabets(read, text, options, alphabet, symbols):
    data = read(text, **options)
    assert (data.alphabet, data.symbols) == (alphabet, symbols)


def test_lines_of_a_string_may_differ_in_length(read):
    lines = ["thequickbrownfoxjumps", "overthelazydogandrunsaway", "home"]
    data = read("\n".join(lines))
    assert "".join(data.alphabet[symbol] for symbol in data.symbols) == "".join(lines)


@pytest.mark.parametrize("title", ["", ">s1\n", ">s1 Homo sapiens, part 2\n", "sequence\n"])
@pytest.mark.parametrize(("letters", "width"), [("ACGT", 14), ("ACGT", 60), ("ACDEFGHIKLMNPQRSTVWY", 60)])
def test_a_wrapped_string_is_read_whole_however_short_its_last_line(read, title, letters, width):
    for length in (width + 1, width + 2, 30 * width, 30 * width + 1):
        sequence = "".join(Random(length).choices(letters, k=length))
        data = read(title + "\n".join(wrap(sequence, width)))
        assert "".join(data.alphabet[symbol] for symbol in data.symbols) == sequence


@pytest.mark.parametrize(
    ("text", "options", "line", "cause"),
    [
        ("\n\n", {}, None, "no symbols"),
        ("symbol\n", {}, 1, "no symbols"),
        ("0110\n01x0\n", {}, 2, "'x' is not a symbol like"),
        ("x010\n0110\n", {}, 1, "'x' is not a symbol like"),
        ("0\n1\nNA\n1\n", {}, 3, "'NA' is not a symbol like"),
        ("0\n1\n2\n", {"alphabet": "01"}, 3, "'2' is not in the alphabet"),
        ("H\nT\nh\n", {}, 3, "another spelling of 'H'"),
        ("0\n1\n1.0\n", {}, 3, "another spelling of '1'"),
        ("t,symbol\n1,\n2,", {}, 2, "missing"),
        ("0\n#DIV/0!\n1\n1", {}, 2, "not a symbol like"),
        ("H\nT\nTotal\nH", {}, 3, "not a symbol like"),
        ("0,1,,1", {}, 1, "missing"),
        ("t,symbol\n1,0\n2,\n3,1", {}, 3, "missing"),
        ("t,symbol\n1,0\n1\n3,1", {}, 3, "has 1 cell where the other rows have 2"),
        ("0\n1\n0,1\n1\n", {}, 3, "has 2 cells where the other rows have 1"),
        ("u,x\n1,0\n2,1", {}, 1, "not certain .* --label"),
        ("1,0\n2,1\n3,1", {}, 1, "choose one with --label"),
        ("t,x\n1,0", {"column": "z"}, 1, "no column named 'z'"),
        ("10\n11\n10", {}, 1, "one symbol or several"),
        ("01\n02\n01", {}, 1, "one symbol or several"),
        ("1101\n110\n10110", {}, 1, "one symbol or several"),
        ("012\n012", {}, 1, "pass --split words or --split characters"),
        ("Weather log\nsun fog sun fog", {}, 1, "title or symbols"),
        ("t,symbol,a,b,c\n1,0,0,0,0\n2,1,0,0\n3,1,0,0", {}, 3, "has 4 cells"),
        ("sun\nfog\nsun.\nsun", {}, 3, "another spelling of 'sun'"),
        ("weather\nsun\nrain\nsun", {}, 1, "header or a symbol"),
        ("01", {"alphabet": "001"}, None, "each symbol once"),
    ],
)
def test_a_fault_is_named_by_line(read, text, options, line, cause):
    with pytest.raises(InputError, match=cause) as caught:
        read(text, **options)
    assert caught.value.line == line


def spelt(data):
    return "".join(data.alphabet[symbol] for symbol in data.symbols)


@pytest.mark.parametrize(
    "text",
    [
        "The rain had stopped, and the road was dry.\nWe walked on; nobody spoke,\nuntil it grew dark.",
        "the quick brown fox jumps over the lazy dog",
        "to be or not to be",
        "hello world",
        "Hello, world!",
        'She said, "Wait for me.\nI am coming."\n\nHe did not wait, as it was 9 already.',
        "Once, long ago\nthere lived, they say\na king, and a queen",
        "The value of this data is in its label.\nEach class has one.",
        "IT WAS A DARK AND STORMY NIGHT",
        "A short title\n\nIt was the first day of the year, and it was cold in the\nhouse.",
        "the cat sat on the mat. " * 30,
        "the quick brown fox jumps over the lazy dog\n" * 30,
    ],
)
def test_prose_is_read_by_character(read, text):
    data = read(text)
    assert (spelt(data), data.split, data.left_out) == (" ".join(text.split()), "characters", [])


@pytest.mark.parametrize(
    ("text", "options", "words"),
    [
        ("sun rain sun", {}, ["sun", "rain", "sun"]),
        ("sun, rain, fog", {}, ["sun", "rain", "fog"]),
        ("light rain, sun, light rain", {}, ["light rain", "sun", "light rain"]),
        ("to be or not\nto be", {"split": "words"}, ["to", "be", "or", "not", "to", "be"]),
        ("sky,day\nsun,mon\nfog,tue", {"label": "sky"}, ["sun", "fog"]),
        ("city,Class\nRome,wet\nOslo,dry", {}, ["wet", "dry"]),
        ("text,label\nIt was a fine day.,good\nThe food was cold and late.,bad", {}, ["good", "bad"]),
        ("t,value\n5,sun\n9,fog", {}, ["sun", "fog"]),
    ],
)
def test_a_list_is_read_by_word(read, text, options, words):
    data = read(text, **options)
    assert [data.alphabet[symbol] for symbol in data.symbols] == words


@pytest.mark.parametrize(
    ("texts", "options"),
    [
        (["ACCA", "GA\n"], {}),
        (["ACCA\n\nGA\n"], {"lines": True}),
        (["A C C A\nG A\n"], {"lines": True}),
        ([">one\nAC\nCA\n>two of them\nGA\n"], {}),
        (["who,base\n7,A\n7,C\n3,G\n7,C\n3,A\n7,A\n"], {"group": "who"}),
        (["id,sequence\n1,ACCA\n2,GA\n"], {"lines": True}),
    ],
)
def test_many_sequences_share_an_alphabet(tmp_path, texts, options):
    paths = [tmp_path / f"{n}.txt" for n in range(len(texts))]
    for path, text in zip(paths, texts, strict=True):
        path.write_text(text)
    found = read_sequences(paths, **options)
    assert [(data.alphabet, spelt(data)) for data in found] == [(list("ACG"), "ACCA"), (list("ACG"), "GA")]


def test_split_settles_words_that_might_be_a_list(read):
    assert spelt(read("one fish, two fish,\none fish", split="characters")) == "one fish, two fish, one fish"


def test_joined_lines_and_dropped_titles_are_reported(read):
    assert [read(text).joined_lines for text in ("0110", "0\n1\n1", "011\n01\n10")] == [0, 0, 3]
    assert read("Flips, day 1\n0 1 1 0 1\n").left_out == ["line 1, as a title"]
