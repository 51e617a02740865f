"""Where documents come from: files and feeds."""
