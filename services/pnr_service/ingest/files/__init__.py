"""Reading documents from each format of file."""
