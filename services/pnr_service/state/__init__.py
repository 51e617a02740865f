"""What is kept in the store, and the transactions that change it."""
