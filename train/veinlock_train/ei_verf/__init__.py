"""EI-Verf (Lin et al. 2021): finger-vein verification from intrinsic and extrinsic features."""
