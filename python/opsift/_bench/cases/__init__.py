"""How a case is written down: call forms, input data and random draws."""
