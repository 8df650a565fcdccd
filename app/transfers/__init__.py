"""Importing, exporting, backing up and restoring, as the commands, the Data page and `--url` all do them."""
