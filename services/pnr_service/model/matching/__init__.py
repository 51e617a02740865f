"""The match language of feeds, topics and search. Only `syntax` is light enough for start-up."""
