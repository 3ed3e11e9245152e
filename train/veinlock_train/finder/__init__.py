"""The landmark network: its scenes, layers and training."""
