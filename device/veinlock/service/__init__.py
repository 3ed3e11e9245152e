"""The parts of the daemon, the demo and the doctor."""
