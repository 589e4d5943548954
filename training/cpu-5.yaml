# The bundled model's fifth stage, after cpu-4.yaml. Five pairs in six have English on one side.
#   salt-transformer train --data salt --init fourth/checkpoints/checkpoint-12000 --recipe training/cpu-5.yaml --output fifth
steps: 7200
seed: 4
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
warmup_steps: 50
decay_share: 0.8

dev_pairs: 3000
patience: 10
