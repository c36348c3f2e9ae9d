from fractions import Fraction

import pytest
from regretproof.errors import InputError
from regretproof.fuzzing import Bound
from regretproof.fuzzing.recorded import read_csv
from regretproof.readers.examples import read_examples_with_notes
from regretproof.readers.points import read_rounds
from regretproof.readers.symbols import read_symbols
from regretproof.tables.cells import decimal
from regretproof.tables.reader import as_table, read_table
from regretproof.tables.rows import check_widths, split_plain_body, split_rows, usual_width


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("a,b\n\n1, 2\n,\n", [(1, ("a", "b")), (3, ("1", "2"))]),
        ("a;b\n0,5;1,5\n", [(1, ("a", "b")), (2, ("0,5", "1,5"))]),
        ("a b\tc\n1\t\n", [(1, ("a b", "c")), (2, ("1", ""))]),
        ("sep=;\na;b\n", [(2, ("a", "b"))]),
        ('"a b"  "c" \n"1" 2\n', [(1, ("a b", "c")), (2, ("1", "2"))]),
        ("Run 1, Monday\n1  2\n", [(1, ("Run", "1,", "Monday")), (2, ("1", "2"))]),
        ("", []),
    ],
)
def test_rows_keep_their_line_numbers(text, rows):
    assert split_rows(text, "data.csv") == rows


@pytest.mark.parametrize(
    ("text", "header"),
    [
        ("1,2\n3,4\n", None),
        ("Title\nx,y\n# 1,2\n1,2\n# a note\n3,4\n", ("x", "y")),
        ("# made today\n# y,x\n1,2\n3,4\n", ("y", "x")),
        ("# y x\n1 2\n3 4\n", ("y", "x")),
        ("# Label x1\n1 2\n3 4\n", ("Label", "x1")),
        ("# label last\n1 2\n3 4\n", None),
        ("# label, by me, today\n1,2\n3,4\n", None),
    ],
)
def test_the_header_is_the_last_row_above_the_data(text, header):
    table = as_table(split_rows(text, "data.csv"), "data.csv")
    assert (table.headings or None, table.columns) == (header, [("1", "3"), ("2", "4")])


@pytest.mark.parametrize("odd", ["5", "5,6,7"])
def test_padding_does_not_count_towards_a_width(odd):
    rows = split_rows(f"1,2,,\n3,4\n3,\n{odd}\n", "data.csv")
    assert usual_width(rows[:3]) == 2
    with pytest.raises(InputError, match=r"csv:4: has . cells? where the other rows have 2"):
        check_widths(rows, 2, "data.csv")


@pytest.mark.parametrize(
    ("line", "count", "cause"), [("0\n", 5_000_001, "limit of 5,000,000 lines"), ("0\0\n\0", 1, "not UTF-8")]
)
def test_what_is_no_table_is_refused_before_it_is_split(line, count, cause):
    with pytest.raises(InputError, match=cause):
        split_rows(line * count, "data.csv")


def replayed(path, label):
    bound = Bound("weighted-majority")
    stream, left_out = read_csv(path, bound.game_for(bound.theorem(), {}), label)
    return stream.labels.tolist(), left_out


def as_examples(path, label):
    examples, left_out = read_examples_with_notes(path, label)
    return [y for _, y in examples], left_out


def as_rounds(path, label):
    _, labels, table = read_rounds(path, 2, 2, label)
    return labels.tolist(), table.left_out


def as_symbols(path, label):
    data = read_symbols(path, label=label)
    return data.symbols, data.left_out


READERS = [replayed, as_examples, as_rounds, as_symbols]
FIRST = "1,0,1\n1,0,0\n0,1,1\n"  # The labels 1, 1, 0 come first.
LAST = "0,1,1\n0,0,1\n1,1,0\n"


@pytest.fixture
def saved(tmp_path):
    def save(text):
        (tmp_path / "data.csv").write_bytes(text.encode())
        return tmp_path / "data.csv"

    return save


@pytest.mark.parametrize("reader", READERS)
@pytest.mark.parametrize(
    ("text", "label"),
    [
        *((f"{name},a,b\n{FIRST}", None) for name in ("class", "Outcome", "y", "TARGET", "#label")),
        (f"class,b,label\n{LAST}", None),
        (f"won,a,b\n{FIRST}", "Won"),
        (f"won,a,label\n{FIRST}", "won"),
        (FIRST, "1"),
        (FIRST, 1),
        (f"\ufeffThe label study\r\n\r\nlabel;a;b\r\n;;\r\n{FIRST.replace(',', ';')}", None),
        (f"label,a,b\nbit,vote,vote\n{FIRST}", None),
        ('"label" "a" "b"\n"1" 1 0 1\n"2" 1 0 0\n"3" 0 1 1\n', None),
        (",label,a,b\n7,1,0,1\n2,1,0,0\n5,0,1,1\n", None),
        ("| label | a | b |\n|---|---|---|\n| 1 | 0 | 1 |\n| 1 | 0 | 0 |\n| 0 | 1 | 1 |\n", None),
    ],
)
def test_every_command_finds_the_same_label(saved, reader, text, label):
    assert reader(saved(text), label)[0] == [1, 1, 0]


@pytest.mark.parametrize("reader", READERS)
@pytest.mark.parametrize("header", ["won,a,b", "a,y,b", "class,a,target", "label,a,Label", "# won,a,b"])
def test_no_command_guesses_a_label(saved, reader, header):
    with pytest.raises(InputError, match="--label"):
        reader(saved(f"{header}\n{FIRST}"), None)


@pytest.mark.parametrize("reader", READERS)
def test_every_command_says_what_it_left_out(saved, reader):
    text = (
        "id,day,a,b,label\n-,date,vote,vote,bit\n1,2027-01-01,0,1,1\n2,2027-01-02,0,0,1\n3,2027-01-03,1,1,0\n"
    )
    labels, left_out = reader(saved(text), None)
    assert labels == [1, 1, 0]
    assert [note.split(",")[0] for note in left_out[:3]] == ["line 2", "column 'id'", "column 'day'"]


def test_the_last_column_is_the_label_where_no_other_could_be(saved):
    assert as_rounds(saved("a,b,won\n0.5,2,1\n0.5,1,0\n"), None) == ([1, 0], [])
    with pytest.raises(InputError, match="--label"):
        as_rounds(saved("# won x1 x2\n1 0 1\n"), None)


def test_a_title_is_reported_only_if_it_might_be_data(saved):
    assert replayed(saved(f"Run 3 of 2026\n1;0;1\n{LAST}"), None) == ([1, 1, 0], ["line 2, as a title"])
    with pytest.raises(InputError, match="--label"):
        replayed(saved(f"won,e1\n{FIRST}"), None)


def test_numbers_are_read_as_they_were_typed(saved):
    table = read_table(saved("a;b;c\n0,9;yes;90%\n−1,250;FALSE;1e-3\n"))
    assert table.numbers([0, 1, 2]).tolist() == [[0.9, 1, 0.9], [-1.25, 0, 0.001]]
    assert [decimal(cell) for cell in ("1,250.5", "1.250,5")] == [1250.5, 1250.5]
    assert Fraction(decimal(table.columns[0][0])) == Fraction(decimal(table.columns[2][0])) == Fraction(9, 10)


def test_the_numbers_that_pandas_gives_to_columns_are_no_round(saved):
    assert as_rounds(saved("0,1,2\n0.5,0.25,1.0\n0.5,0.5,0.0\n"), None)[0] == [1, 0]


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("a,b,label\n1,up,1\n0,down,1\n1,up,0\n", 1, "holds only 'down' and 'up'"),
        ('a,label,note\n1,1,"open\n0,1,shut\n', 2, "never closed"),
        ("a,b,label\nNA,NA,NA\n1,0,1\n", 2, "not 'NA'"),
        ("a,b,label\n1,0,1\na,b,label\n1,0,1\n", 3, "not 'a'"),
        ("who,a,label\nAnn,0,1\nBo,1,0\nTotal,1,1\n", 4, "sum up"),
        ("a,label\n0,5,1\n0,5,0\n", 1, "2 headings above rows of 3"),
    ],
)
def test_what_might_be_lost_is_refused(saved, text, line, cause):
    with pytest.raises(InputError, match=cause) as caught:
        replayed(saved(text), None)
    assert caught.value.line == line


@pytest.mark.parametrize("reader", READERS)
@pytest.mark.parametrize("header", ["y,a,output", "class,a,y", "won;a;b", "won,a"])
def test_a_header_that_leaves_the_label_in_doubt_is_not_passed_over(saved, reader, header):
    with pytest.raises(InputError, match="--label"):
        reader(saved(f"{header}\n{FIRST}"), None)


@pytest.mark.parametrize("reader", READERS[:3])
def test_a_header_above_rows_that_decimal_commas_widen_is_no_title(saved, reader):
    with pytest.raises(InputError, match="has 3 headings above rows of 5 cells"):
        reader(saved("label,a,b\n1,0,1,1,0\n0,1,0,0,1\n"), None)


def test_an_index_does_not_fill_in_for_a_missing_input(saved):
    with pytest.raises(InputError, match="has 1 columns of inputs where 2 are expected"):
        as_rounds(saved("id,a,label\n1,0,1\n2,1,0\n3,1,1\n"), None)


def _read_or_refused(read):
    try:
        table = read()
    except InputError as error:
        return str(error)
    return table.columns, list(table.lines), table.headings, table.header_line, table.left_out


@pytest.mark.parametrize("separator", [",", ";", "\t", "|", " "])
@pytest.mark.parametrize(
    "top", ["", "a,b,label\n", "A title\n\n# remark\n,a,b\nm,s,kg\n", "a,b\n", "sep=;\n"]
)
@pytest.mark.parametrize("late", ["", "1,2\n", "\n", "# 1,2\n", "1,,2\n", '"1",2,3\n', "7,2,3\n", "1,2,3,\n"])
def test_a_long_table_is_read_as_it_would_be_row_by_row(tmp_path, separator, top, late):
    rows = [f"{n},{n / 8},{n % 2}\n" for n in range(540)]
    text = "".join([top, *rows[:520], late, *rows[520:]]).replace(",", separator)
    (path := tmp_path / "long.csv").write_text(text)
    assert (split_plain_body(text, path) is not None) == (late in ("", "7,2,3\n"))
    by_rows = _read_or_refused(lambda: as_table(split_rows(text, path), path))
    assert _read_or_refused(lambda: read_table(path)) == by_rows
