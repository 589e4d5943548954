# The bundled model's last stage: more of cpu-5.yaml, with another tenth of the pairs that have no English.
#   salt-transformer train --data salt --init fifth --recipe training/cpu-6.yaml --output sixth
steps: 12000
seed: 5
directions: all
non_english_share: 0.1

dropout: 0.0
token_dropout: 0.1

batch_tokens: 5000
augment_share: 0.5
masked_lm_share: 0.1
label_smoothing: 0.1
learning_rate: 0.003
muon_learning_rate: 0.005
weight_decay: 0.05
warmup_steps: 100
decay_share: 0.9

dev_pairs: 3000
patience: 10
