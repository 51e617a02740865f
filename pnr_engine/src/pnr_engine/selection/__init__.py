"""From ranks to a summary: the word budget, what was told, and changed facts."""
