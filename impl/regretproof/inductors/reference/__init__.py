"""Each inductor written plainly, in exact or rigorous arithmetic. The fast engines are tested against these.

Every round has two calls: `predict(x)`, and then `update(x, label)`. A Bayesian inductor predicts one
probability for each label, and a voting one predicts a symbol. Labels and symbols are 0, 1, 2 and so on.
An inductor that reads only past symbols takes None as its input.

The compressors, optimisers, bandits and fixed share use floats instead, and the calls of their fuzzing games.
"""
