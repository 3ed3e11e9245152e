import time


def wait_until(condition, seconds=60):
    """Wait for another thread or process. The limit is only there to turn a hang into a failure."""
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.005)
