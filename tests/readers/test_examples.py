import pytest
from regretproof.errors import InputError
from regretproof.inductors.programs import read_examples

pytestmark = pytest.mark.filterwarnings("ignore:.*left out")


@pytest.fixture
def read(tmp_path):
    def write_and_read(text):
        (tmp_path / "data.csv").write_bytes(text.encode())
        return read_examples(tmp_path / "data.csv")

    return write_and_read


@pytest.mark.parametrize(
    "text",
    [
        "01,1\n11,0\n00,?\n",
        "\ufeffInput;Label\r\n01;1\r\n\r\n11;0\r\n00;\r\n",
        "My parity data\n\nx\ty\n01\t1\n11\t0\n00\t?",
        "# a comment\n01 1\n11   0\n00 ?\n",
        "a,b,label\n0,1,TRUE\n1,1,false\n0,0,?\n",
        "label,input\n1,01\n0,11\n?,00\n",
        ',input,label\n0,"01",1.0\n1,"11",0.0\n2,"00",\n',
        "id,input,label\n0,01,1\n1,11,0\n2,00,\n",
        "input,note,label\n01,seen,1\n11,,0\n00,new,?\n",
        "x,y,output\n0,1,1\n1,1,0\n0,0,?\n",
        "y,x\n1,01\n0,11\n?,00\n",
        "```csv\n01,1\n11,0\n00,?\n```\n",
        "0.0e+00 1.0e+00 1.0e+00\n1.0e+00 1.0e+00 0.0e+00\n0.0e+00 0.0e+00 ?\n",
        "y,x1,x2\n1,0,1\n0,1,1\n?,0,0\n",
        "# label,a,b\n1,0,1\n0,1,1\n?,0,0\n",
        "# target is parity\n0 1 1\n1 1 0\n0 0 ?\n",
        "# class labels\n01 1\n11 0\n00 ?\n",
        "# label input\n1 01\n0 11\n? 00\n",
        "01,1,\n11,0,\n00,?,\n",
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(read, text):
    assert read(text) == [("01", 1), ("11", 0), ("00", None)]


def test_a_label_column_with_no_values_is_not_padding(read):
    assert read("a,b,label,\n0,1,,\n1,1,,\n") == [("01", None), ("11", None)]


def test_the_empty_input(read):
    assert read("-,1\n,0\n") == [("", 1), ("", 0)]


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("01,1\n021,0\n", 2, "'2', which is not 0 or 1"),
        ("0x,1\n01,0\n", 1, "'x', which is not 0 or 1"),
        ("02,2\n01,0\n", 1, "'2', which is not 0 or 1"),
        ("01,1\n\n01,2\n", 3, "label '2'"),
        ("01,1\n0,1,1\n", 2, "3 cells where the other rows have 2"),
        ("01,1\n#N/A,0\n", 2, "'#', which is not 0 or 1"),
        ("0,,1,1\n", 1, "empty cell"),
        ("0110\n", 1, "an input and then a label"),
        ("input,label\n", None, "no rows of data"),
        ("", None, "no rows of data"),
    ],
)
def test_a_bad_row_is_named_by_line(read, text, line, cause):
    with pytest.raises(InputError, match=cause) as error:
        read(text)
    assert error.value.line == line
