"""Where each name in `exactdepth2.__all__` is defined."""

from exactdepth2.arguments.rules import Rule as Rule
from exactdepth2.arguments.transfers import Transfer as Transfer
from exactdepth2.arithmetic.enclosure import Enclosure as Enclosure
from exactdepth2.arithmetic.guarded import exp as exp
from exactdepth2.arithmetic.guarded import ln as ln
from exactdepth2.checks.check import check as check
from exactdepth2.checks.counterexamples import refute as refute
from exactdepth2.checks.expected_loss import BatchReport as BatchReport
from exactdepth2.checks.expected_loss import check_batch as check_batch
from exactdepth2.checks.report import Report as Report
from exactdepth2.checks.verdicts import Bracket as Bracket
from exactdepth2.checks.verdicts import Claim as Claim
from exactdepth2.engine.batch import BatchPrediction as BatchPrediction
from exactdepth2.engine.regions import Block as Block
from exactdepth2.engine.run import Trial as Trial
from exactdepth2.errors import InputError as InputError
from exactdepth2.errors import LimitError as LimitError
from exactdepth2.learners.batch import BatchLearner as BatchLearner
from exactdepth2.learners.online import Learner as Learner
from exactdepth2.plotting import plot as plot
from exactdepth2.points import cells as cells
from exactdepth2.points import weights as weights
