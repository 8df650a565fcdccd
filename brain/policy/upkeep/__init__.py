"""Finding what is wrong with a brain, and mending what can be mended without judgement."""
