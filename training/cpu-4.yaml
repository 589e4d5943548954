# The bundled model's fourth stage, after cpu-3.yaml: all 30 directions alike, and the masked-LM head.
#   salt-transformer train --data salt --init third --recipe training/cpu-4.yaml --output fourth
# Stop it with Ctrl-C once it has scored step 12,000. The next stage starts from that checkpoint.
steps: 20000
seed: 3
directions: all

dropout: 0.0
token_dropout: 0.1

batch_tokens: 5000
augment_share: 0.5
masked_lm_share: 0.1
label_smoothing: 0.1
learning_rate: 0.003
muon_learning_rate: 0.005
weight_decay: 0.05
warmup_steps: 200
decay_share: 0.5
keep_before_decay: true

dev_pairs: 3000
patience: 10
