# All 30 directions of SALT, on one GPU. A starting point: these settings have not been tuned or run on a GPU.
#   salt-transformer train --data salt --recipe training/gpu.yaml --output run
minutes: 30
directions: all
non_english_share: 0.1

vocab_size: 8000
d_model: 384
attention_heads: 6
encoder_layers: 4
decoder_layers: 3
ffn_dim: 1024
dropout: 0.2

batch_tokens: 16000
learning_rate: 0.003
muon_learning_rate: 0.01
weight_decay: 0.05
warmup_steps: 200

dev_pairs: 3000
