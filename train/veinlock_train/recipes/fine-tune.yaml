# Adapts the shipped model to your own reader. Give --data.
network: edge
pretrained: true
width: 16
batch: 4
rendered_people: 150
steps: {tcm: 0, irt: 0, joined: 0, maps: 0, end_to_end: 800, mean: 200, vector: 0}
