"""A game for each bundled inductor, which holds it to its statement in spec/."""

from regretproof.fuzzing.games.inductors import engines, interpreted, mixtures, networks, pac_bayes, voters
from regretproof.fuzzing.games.inductors.base import InductorGame

INDUCTORS: dict[str, type[InductorGame]] = {
    game.name: game
    for game in (
        mixtures.Mixture,
        mixtures.Solomonoff,
        mixtures.SolomonoffOnAProgram,
        mixtures.SolomonoffInExpectation,
        networks.Grid,
        networks.GridInExpectation,
        networks.GridOneSided,
        networks.GridRealisable,
        networks.Polynomial,
        networks.Rigorous,
        pac_bayes.PacBayes,
        interpreted.Interpreted,
        voters.Majority,
        voters.BruteForce,
        voters.Classes,
        voters.Definition7,
        engines.AutomataEngine,
        engines.ProgramEngine,
    )
}
