"""The benchmark: generated inputs, and the timing of commands on them."""
