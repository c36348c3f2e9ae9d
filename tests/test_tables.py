import pytest
from regretproof.errors import InputError
from regretproof.tables import check_widths, split_header, split_rows, usual_width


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
    found, rows = split_header(split_rows(text, "data.csv"), lambda row: row.cells[-1].isdigit(), {"label"})
    assert (found and found.cells, [row.cells for row in rows]) == (header, [("1", "2"), ("3", "4")])


@pytest.mark.parametrize("odd", ["5", "5,6,7"])
def test_padding_does_not_count_towards_a_width(odd):
    rows = split_rows(f"1,2,,\n3,4\n3,\n{odd}\n", "data.csv")
    assert usual_width(rows[:3]) == 2
    with pytest.raises(InputError, match=r"csv:4: has . cells where the other rows have 2"):
        check_widths(rows, 2, "data.csv")


@pytest.mark.parametrize(
    ("line", "count", "cause"), [("0\n", 5_000_001, "limit of 5,000,000 lines"), ("0\0\n\0", 1, "not UTF-8")]
)
def test_what_is_no_table_is_refused_before_it_is_split(line, count, cause):
    with pytest.raises(InputError, match=cause):
        split_rows(line * count, "data.csv")
