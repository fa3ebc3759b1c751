"""Each task notes its name in a file, and acts as the files beside that one say."""

import os
import time
from pathlib import Path

from airflow.sdk import dag, task


def work(name):
    home = Path(os.environ["AIRFLOW_HOME"])
    with (home / "ran").open("a") as file:
        file.write(f"{name}\n")
    if (home / f"hang-{name}").exists():
        time.sleep(600)
    assert not (home / f"break-{name}").exists()


@dag(schedule=None)
def again():
    load = task(work, task_id="load")("load")
    load >> task(work, task_id="spread").expand(name=["left", "right"])


again()
