# One process for each GPU of one machine. The recipe, not this file, chooses the precision.
#   accelerate launch --config_file training/accelerate/one-machine.yaml -m salt_transformer train --data salt --output run
compute_environment: LOCAL_MACHINE
distributed_type: MULTI_GPU
num_machines: 1
num_processes: 2  # the number of GPUs
mixed_precision: "no"
