"""Camera, infrared lights, pins and clock: small protocols, each with a Pi and a simulated form."""
