import pytest
from regretproof.errors import InputError
from regretproof.inductors.network import GaussianPrior, load_problem
from regretproof.readers.points import read_points, read_rounds

GOOD = 'logit = "a * tanh(b * x)"\nprior_width = 8\n[weights]\na = 1\nb = 0.5\n[box]\nx = [-1, 1]\n'


@pytest.fixture
def saved(tmp_path):
    def save(text, name="model.toml"):
        (tmp_path / name).write_bytes(text.encode())
        return tmp_path / name

    return save


def test_a_model_file_from_windows(saved):
    problem = load_problem(saved("\ufeff" + GOOD.replace("\n", "\r\n")))
    assert problem.weights.tolist() == [1, 0.5] and problem.prior.width == 8
    assert (problem.inputs.low.tolist(), problem.inputs.high.tolist()) == ([-1], [1])


def test_a_gaussian_prior_and_inputs_from_a_table(saved):
    saved("id,Y,x\nfirst,1,2\nsecond,3,4\n", "x.csv")
    with pytest.warns(UserWarning, match="left out: in the model's table x.csv, column 'id'"):
        problem = load_problem(
            saved('logit = "a*x + 1e-3*y"\nprior_std = 2\ncsv = "x.csv"\n[weights]\na = 9\n')
        )
    assert problem.prior == GaussianPrior(2) and problem.input_names == ("x", "y")
    assert problem.inputs.values.tolist() == [[2, 1], [4, 3]]


@pytest.mark.parametrize(
    ("old", "new", "line", "cause"),
    [
        ("a = 1", "a = 4", 2, "w. is outside the prior: weight a is 4"),
        ("a = 1", "a = nan", 4, "weight a must be finite.*NaN"),
        ("a = 1", "a = 1" + "0" * 400, 4, "weight a must be a number"),
        ("b = 0.5", "b = true", 5, "weight b must be a number"),
        ("b * x", "c * x", 1, "unknown name 'c'"),
        ("tanh", "ln", 1, "is undefined at x = -1"),
        ("logit", "probability", 1, "no probability"),
        ('logit = "a * tanh(b * x)"', 'probability = "0.5 + (a + b) * x / 15.9"', 1, "no probability"),
        ("logit", "Logit", 1, "did you mean logit"),
        ('"a * tanh(b * x)"', "3", 1, "logit must be text in quotes"),
        ("= 8", '= "8"', 2, "prior_width must be a number"),
        ("= 8", "= -8", 2, "prior_width must be positive"),
        ("= 8", "= 8\nprior_std = 1", 3, "exactly one of prior_width, prior_std"),
        ("prior_width = 8\n[weights]", "[weights]\nprior_width = 8", 3, "move it above"),
        ("[-1, 1]", "[1, -1]", 7, "low <= high"),
        ("[-1, 1]", "[-inf, inf]", 7, "input x must be finite"),
        ("[-1, 1]", "1", 7, "list of numbers"),
        ("[box]", "[points]\ny = [1]", 8, "has 2 values, but y has 1"),
        ("x = [-1, 1]", "x = [0, 1]\na = [0, 1]", 1, "both a weight and an input"),
        ("b = 0.5", "b = 0,5", 5, "is not TOML"),
        ("[box]\nx = [-1, 1]", "", None, "exactly one of box, points, csv"),
    ],
)
def test_a_bad_model_file_names_line_and_cause(saved, old, new, line, cause):
    with pytest.raises(InputError, match=cause) as caught:
        load_problem(saved(GOOD.replace(old, new)))
    assert (caught.value.file.name, caught.value.line) == ("model.toml", line)


@pytest.mark.parametrize("columns", [("x", "y"), 2])
@pytest.mark.parametrize(
    "text",
    [
        "x,y\n1,2.5\n-3,4\n",
        "1,2.5\n-3,4",
        "\ufeffX;Y\r\n\r\n1;2.5\r\n;\r\n−3;4\r\n",
        "Inputs of run 3\n\nx\ty\n1\t2.5\n-3\t4\n",
        "Inputs,,\nx,y,\n1,2.5,\n-3,4,\n",
        "x y\n 1  2.5\n-3  4e0\n",
        "x;y\n1;2,5\n-3;4\n",
        "# x,y\n1,2.5\n-3,4\n",
        ",x,y,Label\n0,1,2.5,yes\n1,-3,4,no\n",
        "Measured inputs\n1,2.5\n-3,4\n",
        "My measured inputs\n1 2.5\n-3 4\n",
        "# measured inputs\n1 2.5\n-3 4\n",
        "Plot of y against x\nx y\n1 2.5\n-3 4\n",
    ],
)
def test_tables_as_people_save_them(saved, text, columns):
    assert read_points(saved(text, "x.csv"), columns, None)[0].tolist() == [[1, 2.5], [-3, 4]]


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("x,z\n1,2\n", 1, "no column named 'y'"),
        ("x,y,y\n1,2,3\n", 1, "more than one column named 'y'"),
        ("x,y\n1,2\n3\n", 3, "has 1 cell where the other rows have 2"),
        ("x,y\n1,2\n3,4,5\n", 3, "has 3 cells where the other rows have 2"),
        ("x,y\n1,nan\n", 2, "'y' must be a finite number"),
        ("x;y\n1,500;2\n", 2, "decimal point"),
        ("x;y\n1,5;2.000\n", 2, "decimal point"),
        (",2\n3,4\n", 1, "column 1 must be a finite number"),
        ("1,oops\n3,4\n", 1, "not 'oops'"),
        ("1,2,3\n", 1, "has 3 columns of inputs where 2"),
        ("x,y\n", None, "no rows"),
        ("", None, "no rows"),
    ],
)
def test_a_bad_table_names_line_and_cause(saved, text, line, cause):
    with pytest.raises(InputError, match=cause) as caught:
        read_points(saved(text, "x.csv"), ("x", "y"), None)
    assert caught.value.line == line


@pytest.mark.parametrize(
    "text", ["Label,age,dose\nTRUE,1,2\n", "0,1,label\n1,2,1\n", "id,x1,x0,label\n7,2,1,1"]
)
def test_unnamed_inputs_are_the_columns_beside_the_label(saved, text):
    x, labels, _ = read_rounds(saved(text, "x.csv"), 2, 2, None)
    assert (x.tolist(), labels.tolist()) == ([[1, 2]], [1])


def test_the_points_of_a_network_are_read_in_order_whatever_their_names(saved):
    assert read_points(saved("x1,x0\n1,2\n", "x.csv"), 2, None)[0].tolist() == [[1, 2]]
    with pytest.raises(InputError, match="3 columns of inputs where 2"):
        read_points(saved("x0,x1,x2\n1,2,3\n", "x.csv"), 2, None)


def test_numbered_columns_do_not_pass_for_a_point(saved):
    with pytest.raises(InputError, match="may be a header or data"):
        read_points(saved("0,1,2\n0.5,0.1,0.2\n", "x.csv"), 3, None)
