# Run on each machine, with its own rank and the first machine's address. The output folder must be on a shared disk.
#   accelerate launch --config_file training/accelerate/two-machines.yaml --machine_rank 0 --main_process_ip ADDRESS \
#     -m salt_transformer train --data salt --output run
compute_environment: LOCAL_MACHINE
distributed_type: MULTI_GPU
num_machines: 2
num_processes: 2  # the number of GPUs on all the machines together
main_process_port: 29500
rdzv_backend: static
same_network: true
mixed_precision: "no"
