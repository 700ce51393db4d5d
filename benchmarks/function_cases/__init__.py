"""What benchmarks/functions.py times, by subject."""
