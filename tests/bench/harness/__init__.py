"""What the sections of the benchmark share: running, pairing, reading results, printing."""
