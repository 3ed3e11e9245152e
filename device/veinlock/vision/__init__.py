"""From a camera frame to a hand: landmarks, crops, quality and liveness."""
