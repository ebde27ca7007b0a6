"""Runs IR without a GPU, and checks that a rewrite kept its meaning."""
