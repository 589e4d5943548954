"""From a corpus and a recipe to a trained model."""
