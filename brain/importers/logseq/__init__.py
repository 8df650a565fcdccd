"""A Logseq graph: outlines in Markdown or Org, written again in the Markdown that Obsidian reads."""
