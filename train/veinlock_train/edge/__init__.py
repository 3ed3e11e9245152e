"""The slim CAE and FFE that ship: their samples, losses and stages."""
