"""The workstation side of Veinlock: data sets, networks, training and evaluation."""
