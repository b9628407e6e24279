"""How tight Theorem 3.2 is: search for a costly sequence, and measure it on a checked run."""

from math import comb

from exactdepth2 import limits
from exactdepth2.errors import InputError, LimitError
from exactdepth2.learn.examples import Example
from exactdepth2.learn.settings import Options, Settings, resolve
from exactdepth2.memory import require_room_for_numpy
from exactdepth2.paper.networks import Network
from exactdepth2.progress import track
from exactdepth2.proof.searches.targets import targets
from exactdepth2.rationals import Number, brief, integer


def adversary_settings(inputs: Number | None, options: Options) -> Settings:
    """By default N = d and P = 1000."""
    N = integer(options.get("fan_in", 2), "the fan-in d", least=1) if inputs is None else inputs
    s = resolve(N, options, default_range=1000)
    for name, value, most, advice in [
        ("d", s.d, limits.ADVERSARY_FAN_IN, "lower `fan_in`"),
        ("P", s.P, limits.ADVERSARY_RANGE, "lower `range`"),
        ("U", s.U, limits.ADVERSARY_NORM, "lower `norm`"),
        ("1/U", 1 / s.U, limits.ADVERSARY_NORM, "raise `norm`"),
        ("C(N, d)", comb(s.N, s.d), limits.ADVERSARY_PROJECTIONS, "lower `inputs`"),
    ]:
        if value > most:
            cause = f"{name} = {brief(value)} is past the adversary's limit of {most:,}"
            raise LimitError(cause, advice)
    if not s.rule.constants:
        raise InputError("Winnow has no bound for U under 2", "raise `norm`")
    return s


def costly_sequence(settings: Settings) -> tuple[list[Example], Network]:
    """The examples and the target network of the game that seems to cost the learner most."""
    require_room_for_numpy()
    # This loads NumPy, which would double the start-up time of every command.
    from exactdepth2.proof.searches.adversary import play

    games = (
        play(settings, t, limits.ADVERSARY_TRIALS) for t in track([*targets(settings)], "Searching")
    )
    best = max(games, key=lambda game: game.excess)
    return best.examples, best.target.network
