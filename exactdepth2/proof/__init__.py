"""From a run to verdicts: the judge, the searches, the errata and certificates."""
