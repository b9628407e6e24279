"""From a ledger to a verdict on each of the paper's claims. Only the standard library is used."""
