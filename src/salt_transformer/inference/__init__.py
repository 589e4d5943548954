"""Other ways to run a trained model."""
