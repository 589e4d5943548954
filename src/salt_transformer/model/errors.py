"""The one exception that means "the user can mend this"."""


class UsageError(ValueError):
    """A mistake in what the user gave us. The message names the cause and the remedy."""
