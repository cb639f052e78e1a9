"""`opsift bench`: opsift beside stock PyTorch, NumPy, specialists and the speed of memory.

Each part imports only those listed before it:

    cases/        how a case is written down: call forms, input data and random draws
    specialists/  other libraries' ways to do some of the same jobs
    families/     the cases themselves, in one file for each operator
    programs/     whole programs on real libraries
    catalog.py    finds the families, and the cases that a command line asks for
    measuring/    checks and times cases
    reports/      tables, JSON and the chart
    command.py    runs the chosen cases and prints the report
    options.py    the command line
"""
