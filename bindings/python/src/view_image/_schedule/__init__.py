"""Decides on which thread, when and for how long work runs."""
