"""The steps: the trainers, their batches, the optimizer and the schedule."""
