"""Finding what was said in conversations. The prompt hook loads this in a fresh process, so it imports little."""
