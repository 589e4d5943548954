"""The weights that a run starts from: new ones, or those of `--init`."""
