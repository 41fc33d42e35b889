"""Grade a class. docs/grading.md says what is accepted, and what the confinement covers.

`unpacking` lists the files that were handed in, and `submissions` says whose they are. `marking`
gives each notebook to `supervisor`, which starts a `sitting` for it and watches the clock. A
sitting puts itself in `confinement`, and reruns the notebook. `report` writes the results.
"""
