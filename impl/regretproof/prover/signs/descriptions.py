"""The lemmas that describe each operation, for side conditions to use unasked."""

# Of each tuple, the first that applies is taken.
DESCRIPTIONS: dict[str, list[tuple[str, ...]]] = {
    "exp": [("exp_pos",)],
    "ln": [("ln_pos", "ln_neg", "ln_nonneg", "ln_nonpos")],
    "sqrt": [("sqrt_pos", "sqrt_nonneg")],
    "pow": [("pow_pos", "pow_nonneg", "even_pow_nonneg")],
    "ipow": [("integer_pow",)],
    "abs": [("abs_bounds",), ("abs_pos",)],
    "min": [("min_bounds",), ("min_pos", "min_nonneg")],
    "max": [("max_bounds",)],
    "floor": [("floor_bounds",), ("floor_nonneg",), ("quotient_bounds",)],
    "ite": [("ite_pos", "ite_nonneg"), ("indicator_le_one",)],
    "sum": [("sum_pos", "sum_pos_of_term", "sum_nonneg", "sum_nonpos")],
    "prod": [("prod_pos", "prod_nonneg")],
    "least": [("least_is_attained",)],
    "greatest": [("greatest_is_attained",)],
    "integral": [("integral_pos", "integral_nonneg")],
    "expect": [("expect_nonneg",)],
    "len": [("len_nil", "len_ext", "len_take", "len_nonneg")],
    "at": [("at_nonneg",), ("at_ext",)],
    "possible": [("possible_nil", "possible_ext")],
}
