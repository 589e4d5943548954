# A translator between all of a corpus's languages, which also fills masks, on two CPU cores.
# docs/architecture.md, "Making a bundled model", has the command.
minutes: 1200
directions: all
non_english_share: 0.05
balance: 0.3
phrase_weight: 15
back_translations: 9
made_share: 0.45
round_trip: 0
max_tokens: 128

vocab_size: 12000
d_model: 256
attention_heads: 4
encoder_layers: 5
decoder_layers: 2
ffn_dim: 1024
dropout: 0.0
token_dropout: 0.1

batch_tokens: 6000
augment_share: 0.3
masked_lm_share: 0.03
learning_rate: 0.003
muon_learning_rate: 0.007
weight_decay: 0.05
warmup_steps: 100

dev_pairs: 4000
scoring_minutes: 30
checkpoint_minutes: 5
