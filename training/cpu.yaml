# The bundled model's first stage: SALT's ten English directions, on two CPU cores.
#   salt-transformer train --data salt --recipe training/cpu.yaml --output first
minutes: 75
seed: 0
directions: auto

vocab_size: 4000
d_model: 256
attention_heads: 4
encoder_layers: 3
decoder_layers: 2
ffn_dim: 768
dropout: 0.0
token_dropout: 0.0

batch_tokens: 4000
augment_share: 0.0
label_smoothing: 0.1
learning_rate: 0.004
muon_learning_rate: 0.01
weight_decay: 0.0
warmup_steps: 100
decay_share: 0.7

dev_pairs: 1000
