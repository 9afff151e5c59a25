"""What `check` and `lint` share: knobs, and the pairs of runs behind whatever they state."""
