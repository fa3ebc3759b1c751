"""`make test` has each Python process import this first. Most are short, and mostly import."""

import gc

gc.set_threshold(max(100_000, gc.get_threshold()[0]))
