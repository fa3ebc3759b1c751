"""Garbage collection for a long-lived process that makes many objects at once, and few cycles."""

import gc
import threading
import time

_YOUNG_SECONDS = 2
_LEAST_REST_SECONDS, _REST_FACTOR = 10, 500


def collect_rarely() -> None:
    """With the default thresholds, a quarter of a large answer's time goes on collecting."""
    gc.freeze()
    gc.set_threshold(100_000, 20, 100)
    threading.Thread(target=_sweep, name="sweeper", daemon=True).start()


def _sweep() -> None:
    """By those thresholds alone, the cycles that small requests leave would pile up for hours."""
    whole_at = time.monotonic() + _LEAST_REST_SECONDS
    while True:
        time.sleep(_YOUNG_SECONDS)
        if time.monotonic() < whole_at:
            gc.collect(generation=1)
            continue
        began = time.thread_time()
        gc.collect()
        took = time.thread_time() - began
        whole_at = time.monotonic() + max(_LEAST_REST_SECONDS, _REST_FACTOR * took)
