"""Finding passages of attached documents. They have an index of their own, so they sway no note's rank."""
