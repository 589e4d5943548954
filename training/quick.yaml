# A first look, in five minutes on a laptop. So short a run gets further with a narrow model.
#   salt-transformer train --data salt --recipe training/quick.yaml --output run
minutes: 5

d_model: 128
encoder_layers: 3
decoder_layers: 2
ffn_dim: 512

dev_pairs: 300
