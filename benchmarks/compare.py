"""Runs us and the peers on the same inputs, checks that the answers agree, and prints ratios."""

import argparse
import tempfile
from pathlib import Path

import exact_cost
import growth
import own_costs
import peer_learners
import peer_solvers
import published
import stalls

PARTS = {
    "solve": peer_solvers.compare_optima,
    "families": peer_solvers.compare_families,
    "stalls": stalls.hunt,
    "fractions": exact_cost.compare_with_doubles,
    "stationary": peer_solvers.compare_stationary_laws,
    "learner": peer_learners.compare_learners,
    "steps": own_costs.time_steps,
    "files": own_costs.time_files,
    "published": published.compare_with_published,
    "size": growth.grow_models,
    "sweep": growth.grow_sweeps,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; default: all")
    parts = parser.parse_args().parts or list(PARTS)
    if unknown := set(parts) - set(PARTS):
        parser.error(f"no part is called {unknown.pop()}")
    for part in parts:
        with tempfile.TemporaryDirectory() as folder:
            PARTS[part](Path(folder))


if __name__ == "__main__":
    main()
