"""The signed graph, its solvers and the ranking methods."""
