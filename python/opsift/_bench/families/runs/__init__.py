"""Running sums, and operators that expand counts and labels."""
