"""Everything that the benchmark knows of each operator.

An operator has one file, named as in `opsift info`, in the folder of its subject. The file defines
FAMILY, a `cases.case.Family`, and is found without being listed anywhere. A file whose name begins
with an underscore holds code that its neighbours share.
"""
