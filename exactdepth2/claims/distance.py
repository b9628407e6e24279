"""The distance D and the function f of section 3.3, on a learner's actual weights and volumes."""

from collections import defaultdict
from collections.abc import Hashable, Mapping
from operator import is_

from flint import fmpq

from exactdepth2.arithmetic.log_sum import LogSum
from exactdepth2.arithmetic.reals import ZERO, Real
from exactdepth2.claims.records import Weights
from exactdepth2.learning.experts import Readings, Watch
from exactdepth2.learning.rules import Rule


class Distance:
    """D(u, w × vol) = Σ u±(B)·ln(u±(B) / (w±(B)·vol(B))), plus ΣW − Σu if not normalised.

    Only blocks with u±(B) > 0 have a logarithm. It is taken apart as ln u − ln w − ln vol, so that
    the parts which a trial leaves alone are not computed again, and cancel exactly.
    """

    def __init__(self, rule: Rule, masses: Mapping[Watch, fmpq]) -> None:
        self._rule = rule
        self._signs = [watch.sign for watch in masses]
        self._masses = list(masses.values())
        self._norm = sum(self._masses, ZERO)
        self._by_blocks: dict[tuple[Hashable, ...], tuple[LogSum, LogSum]] = {}
        self._last_weights: tuple[list[Real], LogSum] | None = None

    def __call__(self, weights: Weights, blocks: Readings | None = None) -> LogSum:
        """D, over the blocks that the weights were read from or over later, finer `blocks`."""
        entropy, f = self._of_blocks(weights.readings if blocks is None else blocks)
        return entropy + f + self._of_weights(weights)

    def f(self, weights: Weights) -> LogSum:
        """f(u, vol) = −Σ u±(B)·ln vol(B), with the boxes' volume as the unit."""
        return self._of_blocks(weights.readings)[1]

    def _of_blocks(self, blocks: Readings) -> tuple[LogSum, LogSum]:
        """Σ u·ln u, and f."""
        key = tuple([block.expert for block in blocks])
        if key not in self._by_blocks:
            u: defaultdict[Hashable, fmpq] = defaultdict(fmpq)
            for block, sign, mass in zip(blocks, self._signs, self._masses, strict=True):
                u[block.expert, sign] += mass
            self._by_blocks[key] = (
                LogSum.logs((mass, mass) for mass in u.values()),
                LogSum.logs(
                    (-m, block.share) for block, m in zip(blocks, self._masses, strict=True)
                ),
            )
        return self._by_blocks[key]

    def _of_weights(self, weights: Weights) -> LogSum:
        """−Σ u·ln w, where w = start·growth/normaliser, and the unnormalised distance's terms."""
        growths = [reading.growth for reading in weights.readings]
        atoms = [weights.mass, weights.normaliser, *growths]
        if self._last_weights is None or not all(map(is_, atoms, self._last_weights[0])):
            common = [(self._norm, weights.normaliser), (-self._norm, self._rule.start)]
            part = LogSum.logs(common) - LogSum.logs(zip(self._masses, growths, strict=True))
            if not self._rule.normalised:
                part += LogSum.plain(weights.mass) - LogSum.plain(self._norm)
            self._last_weights = atoms, part
        return self._last_weights[1]
