"""Finding the stories in a mixed stream, following them from batch to batch, and telling each."""
