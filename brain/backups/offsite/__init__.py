"""Encrypted copies of the data directory, in a bucket or a folder. Its libraries load only when a copy is made."""
