# A translator between all of a corpus's languages, which also fills masks, on one large GPU.
# docs/architecture.md, "Making a bundled model", has the command.
minutes: 30
directions: all
non_english_share: 0.1
balance: 0.3
phrase_weight: 15
back_translations: 3
made_share: 0.45
round_trip: 0
max_tokens: 128

vocab_size: 12000
d_model: 384
attention_heads: 6
encoder_layers: 6
decoder_layers: 3
ffn_dim: 960
dropout: 0.2
token_dropout: 0.2

batch_tokens: 32000
shortlist: 0
attention_guide: 0
augment_share: 0.3
masked_lm_share: 0.05
learning_rate: 0.003
muon_learning_rate: 0.01
weight_decay: 0.1
warmup_steps: 100

dev_pairs: 4000
scoring_minutes: 3
