# The bundled model's second stage, after cpu.yaml. Most pairs are varied, so that it learns to copy names and figures.
#   salt-transformer train --data salt --init first --recipe training/cpu-2.yaml --output second
steps: 6500
seed: 1
directions: auto

dropout: 0.0
batch_tokens: 5000
augment_share: 0.6
label_smoothing: 0.1
learning_rate: 0.004
muon_learning_rate: 0.007
weight_decay: 0.02
warmup_steps: 100
decay_share: 0.7

dev_pairs: 1000
patience: 10
