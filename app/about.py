"""What the product is called, defined once."""

NAME = "brainllm"
TITLE = "BrainLLM"
VERSION = "1.0.0"
DESCRIPTION = "A self-hosted memory that Claude, or any MCP client, keeps across conversations."
