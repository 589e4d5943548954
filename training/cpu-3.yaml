# The bundled model's third stage, after cpu-2.yaml.
#   salt-transformer train --data salt --init second --recipe training/cpu-3.yaml --output third
steps: 4500
seed: 2
directions: auto
dropout: 0.0

batch_tokens: 5000
augment_share: 0.7
label_smoothing: 0.1
learning_rate: 0.003
muon_learning_rate: 0.005
weight_decay: 0.02
warmup_steps: 50
decay_share: 0.9

dev_pairs: 1000
patience: 10
