# Agnihotri et al. (2019) at full size. This wants a GPU; paper-narrow suits a CPU.
network: paper
width: 32
batch: 16
rendered_people: 200
steps: {tcm: 3000, irt: 3000, joined: 1500, mirror: 2000, triplet: 6000, end_to_end: 1000}
