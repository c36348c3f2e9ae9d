"""The learners that the stored files beside this one are about."""


class Stubborn:
    def __init__(self, n_experts, prior=None):
        pass

    def predict(self, advice):
        return advice[0]

    def update(self, advice, label):
        pass
