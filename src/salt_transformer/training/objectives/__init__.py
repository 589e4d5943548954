"""What a run teaches. Everything that differs between `train` and `pretrain` is in one class for each."""
