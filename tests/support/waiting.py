import time


def eventually(condition, seconds=30):
    """For what another thread or process brings about. The limit only keeps a failure from hanging."""
    give_up = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < give_up, "it never happened"
        time.sleep(0.01)
    return result
