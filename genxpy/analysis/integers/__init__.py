"""The numbers that integers can take: ranges, known bits and loop counters."""
