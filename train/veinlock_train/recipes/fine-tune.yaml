# Adapts the shipped model to your own reader. Give --data.
network: edge
pretrained: true
width: 16
batch: 4
rendered_people: 150
steps: {end_to_end: 800, mean: 200}
