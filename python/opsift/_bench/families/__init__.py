"""The cases: a module for each operator family, under its name, with a list of GROUPS."""
