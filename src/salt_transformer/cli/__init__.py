"""The `salt-transformer` command: arguments and printing only."""
