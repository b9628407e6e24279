"""The time that a client gets for a reply, which grows with the work that it has been given."""

from collections.abc import Mapping
from math import comb
from typing import Any

from exactdepth2.conformance.model import step_cost
from exactdepth2.conformance.process import Client
from exactdepth2.paper.lemmas import most_cells

_STEPS_PER_TIMEOUT = 500


class Paced:
    """A timeout that suits the small cases must not fail a slow client on the large ones."""

    def __init__(self, client: Client) -> None:
        self._client = client
        self._boxes, self._d, self._patterns = 0, 1, set[tuple[str, ...]]()

    def ask(self, request: Mapping[str, Any]) -> dict[str, Any]:
        if "protocol" in request:  # It opens a case. A neuron's d is null.
            self._d = request["d"] or 1
            self._boxes = comb(request.get("N", self._d), self._d) if request["d"] else 0
            self._patterns = set(map(tuple, request.get("points") or request.get("xs") or ()))
        self._patterns |= {tuple(request[key]) for key in ("x", "query") if key in request}
        last = len(self._patterns)
        cuts = range(1, last + 1) if "protocol" in request else [last]
        steps = self._boxes * step_cost(self._d) * sum(most_cells(self._d, t) for t in cuts)
        return self._client.ask(request, max(1, steps // _STEPS_PER_TIMEOUT))
