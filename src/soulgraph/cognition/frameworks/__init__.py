"""Ways of working: principles that start as hypotheses, and that evidence validates or retires.

`practices` are the ways that can be seen in a transcript. `evidence` weighs what followed, `ledger` keeps the tally,
`tiers` says when and how deeply, `review` hands the judging to a writer, and `tensions` finds principles at odds.
"""
