# The paper recipe at a quarter of its width, for a CPU.
network: paper
width: 8
batch: 8
rendered_people: 100
steps: {tcm: 150, irt: 150, joined: 60, mirror: 150, triplet: 1200, end_to_end: 40}
