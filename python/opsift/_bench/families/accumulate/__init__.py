"""The families that add or reduce values into the places that indices give."""
