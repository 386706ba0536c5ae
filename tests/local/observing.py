"""Ways to watch real processes from a test."""

from contextlib import suppress

import psutil


def alive(process):
    with suppress(psutil.Error):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def working_in(folder):
    """Every child of an instance works in its folder, whoever its parent now is."""
    found = []
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            if f"{process.cwd()}/".startswith(f"{folder}/") and alive(process):
                found.append(process)
    return found
