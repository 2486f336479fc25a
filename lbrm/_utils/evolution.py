"""A seeded genetic search, for λ and for clusterings alike."""

from collections.abc import Callable
from typing import Any

import numpy as np

from lbrm._utils.arrays import Floats


def evolve(
    population: Floats,
    cost: Callable[[Floats], float],
    breed: Callable[[Floats, Floats], Floats],
    generations: int,
    random: np.random.Generator,
) -> tuple[Floats, Floats]:
    """The cheapest genes found, and the least cost at the start and after each generation.

    ``breed`` makes a child of two parents. The best always survive, so the cost never rises.
    """
    import pygad

    def offspring(parents: Floats, shape: tuple[int, int], _: Any) -> Floats:
        couples = random.integers(len(parents), size=(shape[0], 2))
        return np.array([breed(parents[one], parents[other]) for one, other in couples])

    # Selection is by rank and all chance comes from ``random``, so threads do not interfere.
    search = pygad.GA(
        num_generations=generations,
        num_parents_mating=max(2, len(population) // 3),
        fitness_func=lambda _, genes, __: -cost(genes),
        initial_population=population,
        parent_selection_type="sss",
        keep_elitism=2,
        crossover_type=offspring,
        mutation_type=None,
        suppress_warnings=True,
    )
    search.run()
    genes, _, _ = search.best_solution(search.last_generation_fitness)
    return genes, -np.array(search.best_solutions_fitness)
