"""What is kept in the store, under which keys, and the transactions that change it."""
