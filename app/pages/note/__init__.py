"""A note's own pages: reading, writing, organising, its files and its versions."""
