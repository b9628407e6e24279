"""Goes when `refute` imports from `case`."""

from exactdepth2.proof.case import OwnClaim as OwnClaim
