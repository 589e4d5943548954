# All 30 directions of SALT and the masked-LM head, for hours on two CPU cores. Its score is not yet measured.
#   salt-transformer train --data salt --recipe training/long.yaml --output run
# To go further, raise `steps` and repeat the command.
steps: 26000
seed: 0
directions: all

vocab_size: 8000
d_model: 256
attention_heads: 4
encoder_layers: 3
decoder_layers: 2
ffn_dim: 768
dropout: 0.0
token_dropout: 0.2

batch_tokens: 5000
augment_share: 0.4
masked_lm_share: 0.1
label_smoothing: 0.1
learning_rate: 0.004
muon_learning_rate: 0.007
weight_decay: 0.1
warmup_steps: 200
decay_share: 0.65  # at the full rate, the loss barely falls after some 6,000 steps
keep_before_decay: true

dev_pairs: 3000
patience: 10
