"""The Data page: importing, exporting, and backups, for an owner with no shell."""
