# Lin et al. (2021), on pictures of single fingers such as SDUMLA-HMT's. Give --data.
network: ei-verf
pretrained: true
width: 64
batch: 16
steps: {intrinsic: 700, extrinsic: 1200}
