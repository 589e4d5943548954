"""What a run writes: its folder, checkpoints, card, plot, report and upload."""
