"""Does nothing, so that a run is only start-up and exit."""

print("RESULT null")
