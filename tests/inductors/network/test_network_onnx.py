import numpy as np
import onnx
import pytest
from onnx import helper, numpy_helper
from onnx.reference import ReferenceEvaluator
from regretproof.errors import InputError
from regretproof.inductors.network import (
    Box,
    GaussianPrior,
    Points,
    Problem,
    load_problem,
    read_onnx,
)
from regretproof.inductors.network.certified import certify
from regretproof.inductors.network.loading import onnx_chain, onnx_graph
from skl2onnx import to_onnx
from sklearn.datasets import load_iris
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler


def trained(hidden, activation):
    return MLPClassifier(hidden, activation=activation, solver="lbfgs", alpha=1, max_iter=40, random_state=0)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    ("classifier", "classes", "weights"),
    [
        (trained((5,), "tanh"), 3, 43),
        (trained((4, 3), "relu"), 2, 39),
        (make_pipeline(StandardScaler(), trained((3,), "logistic")), 2, 19),
        (LogisticRegression(), 2, 5),
        (make_pipeline(MinMaxScaler(), LogisticRegression()), 3, 15),
    ],
)
def test_networks_trained_by_scikit_learn(tmp_path, classifier, classes, weights):
    x, y = load_iris(return_X_y=True)
    classifier.fit(x, np.minimum(y, classes - 1))
    onnx.save(to_onnx(classifier, x[:1].astype(np.float32)), tmp_path / "net.onnx")
    model, w = read_onnx(tmp_path / "net.onnx")
    assert model.n_weights == weights
    assert np.exp(model.log_probabilities(w[None], x)[0]) == pytest.approx(
        classifier.predict_proba(x), abs=1e-5
    )
    lower, upper = certify(Problem(model, w, GaussianPrior(3), Points(x)), 0.1, 600, precision=18 * weights)
    assert 0 < lower < upper < 20 * weights


def save_graph(path, nodes, shape=None, dtype=np.float32, **constants):
    """Tuples are sizes or axes, and other constants are weights."""
    tensors = [
        numpy_helper.from_array(np.array(value, None if isinstance(value, tuple | bool) else dtype), name)
        for name, value in constants.items()
    ]
    kind = helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
    ends = [[helper.make_tensor_value_info(name, kind, sizes)] for name, sizes in (("x", shape), ("y", None))]
    steps = [
        helper.make_node(op, inputs.split(), [output], **(rest[0] if rest else {}))
        for op, inputs, output, *rest in nodes
    ]
    onnx.save(helper.make_model(helper.make_graph(steps, "net", *ends, tensors)), path)
    return path


def test_a_tensor_that_is_stored_once_counts_at_each_use(tmp_path):
    layer = {"transB": 1}
    nodes = [
        ("Identity", "b", "c"),
        ("Gemm", "x m b", "h", layer),
        ("Tanh", "h", "t"),
        ("Gemm", "t m c", "y", layer),
    ]
    save_graph(tmp_path / "net.onnx", nodes, m=[[1, 2], [3, 0]], b=[0, 1])
    (tmp_path / "model.toml").write_text('onnx = "net.onnx"\nprior_width = 8\n[box]\nx = [0, 1]\n')
    problem = load_problem(tmp_path / "model.toml")
    assert problem.weights.tolist() == [1, 3, 2, 0, 0, 1] * 2
    assert isinstance(problem.inputs, Box) and problem.inputs.high.tolist() == [1, 1]


ODD = {"bad": [[np.nan]], "rows": (-1, 2, 1), "column": [[1], [2]], "rate": 0.5, "on": True}


@pytest.mark.parametrize(
    ("nodes", "cause"),
    [
        ([("MatMul", "x m", "h"), ("Elu", "h", "y")], "unsupported ONNX operator Elu"),
        ([("MatMul", "x m", "h"), ("Relu", "h", "y")], "Relu after the last layer"),
        ([("MatMul", "x m", "h"), ("Sigmoid", "h", "y")], "Sigmoid after the last layer"),
        ([("MatMul", "x m", "h"), ("Add", "h x", "s"), ("MatMul", "s m", "y")], "branches at Add"),
        ([("MatMul", "x m", "h"), ("Mul", "h m", "y")], "operator Mul"),
        ([("MatMul", "x m", "h"), ("Softmax", "h", "p"), ("Tanh", "p", "y")], "Tanh after the probabilities"),
        ([("MatMul", "x m", "h"), ("Softmax", "h", "y", {"axis": 0})], "not over the classes"),
        ([("MatMul", "x bad", "y")], "the weights in 'bad' must be finite.*NaN"),
        ([("Tanh", "x", "y")], "no dense layer"),
        ([("MatMul", "x m", "h"), ("Softmax", "h", "p"), ("Sub", "m p", "y")], "Sub after the probabilities"),
        ([("MatMul", "x m", "h"), ("Reshape", "h rows", "r"), ("Softmax", "r", "y")], "not over the classes"),
        ([("MatMul", "x m", "h"), ("Add", "h column", "y")], "has the shape .2, 1., for 2 units"),
        ([("Dropout", "x rate on", "d"), ("MatMul", "d m", "y")], "training mode"),
    ],
)
def test_what_is_no_mlp_is_named(tmp_path, nodes, cause):
    with pytest.raises(InputError, match=cause):
        read_onnx(save_graph(tmp_path / "net.onnx", nodes, m=np.eye(2), **ODD))


def test_a_file_that_is_not_onnx(tmp_path):
    (tmp_path / "net.onnx").write_text("logit = 1")
    with pytest.raises(InputError, match="not a valid ONNX model"):
        read_onnx(tmp_path / "net.onnx")
    with pytest.raises(InputError, match="cannot be read"):
        read_onnx(tmp_path / "absent.onnx")


@pytest.mark.parametrize("classes", [2, 3])
def test_a_logistic_regression_in_float64(tmp_path, classes):
    x, y = load_iris(return_X_y=True)
    classifier = make_pipeline(StandardScaler(), LogisticRegression()).fit(x, np.minimum(y, classes - 1))
    onnx.save(to_onnx(classifier, x[:1]), tmp_path / "net.onnx")
    model, w = read_onnx(tmp_path / "net.onnx")
    assert len(w) == {2: 5, 3: 15}[classes]
    assert np.exp(model.log_probabilities(w[None], x)[0]) == pytest.approx(classifier.predict_proba(x))


TORCH = [("Gemm", "f w b", "h", {"transB": 1}), ("Relu", "h", "a"), ("Gemm", "a w b", "z", {"transB": 1})]
KERAS = [("MatMul", "f w", "m"), ("Add", "b m", "h"), ("Tanh", "h", "a"), ("MatMul", "a w", "z")]
VIEW = [
    ("Shape", "x", "sizes"),
    ("Constant", "", "first", {"value_int": 0}),
    ("Gather", "sizes first", "batch"),
    ("Unsqueeze", "batch zero", "batches"),
    ("Concat", "batches rest", "flat", {"axis": 0}),
    ("Reshape", "x flat", "f"),
]


@pytest.mark.parametrize("dtype", [np.float16, np.float64])
@pytest.mark.parametrize(
    "nodes",
    [
        [*VIEW, *TORCH, ("Softmax", "z", "y", {"axis": 1})],
        [("Sub", "x means", "u"), ("Flatten", "u", "f"), *KERAS, ("Softmax", "z", "y")],
        [("Flatten", "x", "f"), *TORCH[:2], ("Softmax", "h", "y"), TORCH[2]],
    ],
    ids=["a view with any batch size", "a mean for each channel", "layers that do not reach the output"],
)
def test_the_reading_agrees_with_the_reference_evaluator(tmp_path, nodes, dtype):
    rng, sizes = np.random.default_rng(0), {"zero": (0,), "rest": (-1,)}
    weights = {"w": rng.normal(size=(4, 4)), "b": rng.normal(size=4), "means": [[1], [-1]]}
    path = save_graph(tmp_path / "net.onnx", nodes, ["N", 2, 2], dtype, **weights, **sizes)
    x = rng.normal(size=(5, 2, 2)).astype(dtype)
    [expected] = ReferenceEvaluator(str(path)).run(None, {"x": x})
    model, w = read_onnx(path)
    assert np.exp(model.log_probabilities(w[None], x.reshape(5, 4))[0]) == pytest.approx(expected, abs=5e-3)


def test_weights_in_a_second_file(tmp_path, monkeypatch):
    path = save_graph(tmp_path / "net.onnx", [("MatMul", "x m", "y")], m=np.ones((300, 1)))
    onnx.save(onnx.load(path), path, save_as_external_data=True, location="net.data")
    assert read_onnx(path)[1].tolist() == [1] * 300
    monkeypatch.setattr(onnx_graph, "MAX_BYTES", 1000)
    with pytest.raises(InputError, match="larger than the limit"):
        read_onnx(path)
    (tmp_path / "net.data").unlink()
    with pytest.raises(InputError, match=r"keeps its weights in 'net\.data'"):
        read_onnx(path)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize(
    ("estimator", "options"),
    [
        (MLPRegressor(hidden_layer_sizes=[3], max_iter=2), None),
        (LinearRegression(), None),
        (LogisticRegression(), {"raw_scores": True, "zipmap": False}),
    ],
)
def test_values_and_raw_scores_are_no_logits(tmp_path, estimator, options, dtype):
    x, y = load_iris(return_X_y=True)
    onnx.save(to_onnx(estimator.fit(x, y % 2), x[:1].astype(dtype), options=options), tmp_path / "net.onnx")
    with pytest.raises(InputError, match=r"regressor's values or raw scores|no binary or|LinearRegressor"):
        read_onnx(tmp_path / "net.onnx")


def test_integers_are_not_divided_as_reals(tmp_path):
    divide, cast = ("Div", "x two", "h"), ("Cast", "h", "f", {"to": onnx.TensorProto.FLOAT})
    path = save_graph(tmp_path / "net.onnx", [divide, cast, ("MatMul", "f m", "y")], m=[[1]], two=(2,))
    model = onnx.load(path)
    model.graph.input[0].type.tensor_type.elem_type = onnx.TensorProto.INT64
    onnx.save(model, path)
    with pytest.raises(InputError, match="Div works on integers"):
        read_onnx(path)


@pytest.mark.parametrize("raw", [False, True])
def test_weights_in_bfloat16(tmp_path, raw):
    model = onnx.load(save_graph(tmp_path / "net.onnx", [("MatMul", "x m", "y")], m=[[0], [0]]))
    model.graph.input[0].type.tensor_type.elem_type = onnx.TensorProto.BFLOAT16
    bits = {"raw_data": b"\xc0\x3f\x00\xc0"} if raw else {"int32_data": [0x3FC0, 0xC000]}
    tensor = onnx.TensorProto(name="m", dims=[2, 1], data_type=onnx.TensorProto.BFLOAT16, **bits)
    model.graph.initializer[0].CopyFrom(tensor)
    onnx.save(model, tmp_path / "net.onnx")
    assert read_onnx(tmp_path / "net.onnx")[1].tolist() == [1.5, -2]


def test_a_misreading_is_caught_by_the_reference_evaluator(tmp_path, monkeypatch):
    nodes = [("MatMul", "x m", "h"), ("Tanh", "h", "a"), ("MatMul", "a m", "z"), ("Softmax", "z", "y")]
    monkeypatch.setitem(onnx_chain._ACTIVATIONS, "Tanh", "identity")
    with pytest.raises(InputError, match="computes something other"):
        read_onnx(save_graph(tmp_path / "net.onnx", nodes, m=[[1, 2], [0, 1]]))
