"""`recall` in time: replaced text, the notes as they stood on a day, and when each passage was written."""
