"""Fitting the weights in pnr_engine/fitted."""
