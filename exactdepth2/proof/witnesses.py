"""The search that comes before a check: the best network, and integer weights for every cell."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from exactdepth2.geometry.cells import require_room
from exactdepth2.learn.engine.blocks import Blocks
from exactdepth2.learn.engine.projection import Projection
from exactdepth2.learn.examples import Example
from exactdepth2.learn.networks import is_in_box
from exactdepth2.learn.settings import Settings
from exactdepth2.paper.networks import Gate, Network
from exactdepth2.progress import track
from exactdepth2.proof.judge import Evidence
from exactdepth2.proof.searches.fit import fit
from exactdepth2.proof.searches.functions import Functions, functions_of, integer_weights_of


def search(
    settings: Settings,
    examples: Sequence[Example],
    comparator: Network | None,
    make_blocks: Callable[[Settings], Blocks],
    has_block: Callable[[Gate], bool] | None = None,
) -> tuple[Evidence, Blocks | None]:
    """Cut the blocks and fit the best network. Gives the blocks too, if they are the learner's.

    Unless one is given, the comparator is the best network of those nodes that have a block.
    """
    blocks, functions = None, []
    if not settings.neuron:
        # L_opt is over all hidden nodes, and only a box with C ≥ 1 has a cell for each.
        blocks = make_blocks(replace(settings, C=max(1, settings.C)))
        functions = _cut(blocks, track(examples, "Cutting blocks"), settings.max_blocks)
        if settings.C == 0 or settings.rule.is_mistake_driven:
            blocks = None  # the learner's own blocks are not these
    witness, lower, proof = fit(settings, examples, functions)
    if comparator is None:
        comparator = witness
        present = functions
        if not is_in_box(witness, settings):
            present = _cut(make_blocks(settings), examples, settings.max_blocks)
            comparator = fit(settings, examples, present).network
        if has_block and not all(has_block(n) for n, _ in comparator if isinstance(n, Gate)):
            present = [own for each in present if (own := _only(has_block, each)).weights]
            comparator = fit(settings, examples, present).network if present else []
    return Evidence(comparator, witness, lower, integer_weights_of(functions), proof), blocks


def _cut(blocks: Blocks, examples: Iterable[Example], max_blocks: int) -> list[Functions]:
    """Make every example's splits. Gives the functions that the blocks then compute."""
    for x, _ in examples:
        require_room(blocks.prepare(x), max_blocks)
    return list(blocks.survey(_functions))


def _functions(projection: Projection) -> Functions:
    return functions_of(projection.inputs, projection.arrangement)


def _only(has_block: Callable[[Gate], bool], functions: Functions) -> Functions:
    weights = {
        label: c for label, c in functions.weights.items() if has_block(Gate(functions.inputs, c))
    }
    return functions._replace(weights=weights)
