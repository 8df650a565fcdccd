"""Cues: what the `prompt` hook recalls unasked. It goes by keywords alone, and is silent unless it is sure."""
