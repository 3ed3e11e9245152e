"""Agnihotri et al. (2019) in full: two U-Nets, five CNNs and a fused vector."""
