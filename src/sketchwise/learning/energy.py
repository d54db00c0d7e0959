"""What a piece of work costs in time and electricity."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.util import find_spec
from typing import Any


@dataclass
class Cost:
    seconds: float = 0.0  # by the clock
    cpu_seconds: float = 0.0
    cpu_wh: float | None = None  # None without CodeCarbon
    gpu_wh: float | None = None  # of the whole card, whoever else uses it
    energy_is_estimate: bool = True  # from this process's load and the processor's rating, where it has no meter


@contextmanager
def metered() -> Iterator[Cost]:
    """Yield a cost that is filled in when the block ends. Nothing is sent or written anywhere."""
    cost, tracker = Cost(), _started_tracker() if find_spec("codecarbon") else None
    began, began_on_cpu = time.perf_counter(), time.process_time()
    try:
        yield cost
    finally:
        cost.seconds, cost.cpu_seconds = time.perf_counter() - began, time.process_time() - began_on_cpu
        if tracker:
            tracker.stop()
    if used := getattr(tracker, "final_emissions_data", None):
        cost.cpu_wh, cost.gpu_wh = 1000 * used.cpu_energy, 1000 * used.gpu_energy
        cost.energy_is_estimate = not any("Rapl" in repr(part) for part in getattr(tracker, "_hardware", ()))


def _started_tracker() -> Any:
    from codecarbon import OfflineEmissionsTracker

    logging.getLogger("codecarbon").disabled = True
    # The country only turns energy into carbon, which is not reported. The empty values override any user's settings.
    tracker = OfflineEmissionsTracker(
        country_iso_code="USA", tracking_mode="process", measure_power_secs=1, allow_multiple_runs=True,
        output_methods=[], emissions_endpoint="", electricitymaps_api_token="",
    )  # fmt: skip
    tracker.start()
    return tracker
