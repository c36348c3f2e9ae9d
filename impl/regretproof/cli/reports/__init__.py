"""What `run` and `volume` compute, laid out as their JSON is."""
