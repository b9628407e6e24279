"""Where each name in `exactdepth2.__all__` is defined."""

from exactdepth2.enclosure import Enclosure as Enclosure
from exactdepth2.errors import InputError as InputError
from exactdepth2.errors import LimitError as LimitError
from exactdepth2.learn.batch import BatchLearner as BatchLearner
from exactdepth2.learn.blocks import Block as Block
from exactdepth2.learn.cells import cells as cells
from exactdepth2.learn.cells import weights as weights
from exactdepth2.learn.engine.batch import BatchPrediction as BatchPrediction
from exactdepth2.learn.engine.run import Trial as Trial
from exactdepth2.learn.guarded import exp as exp
from exactdepth2.learn.guarded import ln as ln
from exactdepth2.learn.online import Learner as Learner
from exactdepth2.learn.rules import Rule as Rule
from exactdepth2.learn.transfers import Transfer as Transfer
from exactdepth2.pictures.plot import plot as plot
from exactdepth2.proof.check import check as check
from exactdepth2.proof.counterexamples import refute as refute
from exactdepth2.proof.expected_loss import BatchReport as BatchReport
from exactdepth2.proof.expected_loss import check_batch as check_batch
from exactdepth2.proof.report import Report as Report
from exactdepth2.proof.verdicts import Bracket as Bracket
from exactdepth2.proof.verdicts import Claim as Claim
