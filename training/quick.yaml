# A first look, in five minutes on a laptop. The network is fitted to that budget.
#   salt-transformer train --data salt --recipe training/quick.yaml --output run
minutes: 5
dev_pairs: 300
