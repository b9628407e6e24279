"""Goes when its callers use `verdicts`."""

from exactdepth2.proof.verdicts import Tally as Tally
from exactdepth2.proof.verdicts import slack as slack
from exactdepth2.proof.verdicts import tally_of as tally_of
