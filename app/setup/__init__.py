"""What `brainllm setup` writes into a client's files: the server's entry and the hooks."""
