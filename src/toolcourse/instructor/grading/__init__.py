"""Grade a class. docs/grading.md says what the isolation covers.

`classroom` hands each notebook that `submissions` finds to a `supervisor` process, which has the
libraries loaded and starts a `sitting` for it. `report` writes the results.
"""
