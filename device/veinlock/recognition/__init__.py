"""From a hand to a verdict: the model, templates and the gallery."""
