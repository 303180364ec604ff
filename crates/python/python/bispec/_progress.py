"""The line that a long call shows on standard error. The compiled part calls this."""

import os
import sys
import threading

# A call that is quicker than this shows nothing.
QUIET_SECONDS = 2


def is_main_thread() -> bool:
    return threading.current_thread() is threading.main_thread()


def _is_watched() -> bool:
    """Whether a person sees standard error, unless BISPEC_PROGRESS says 0 or 1."""
    if setting := os.environ.get("BISPEC_PROGRESS"):
        return setting != "0"
    return sys.stderr is not None and ("ipykernel" in sys.modules or sys.stderr.isatty())


class Line:
    """One line that is rewritten in place."""

    def __init__(self) -> None:
        self._text = ""

    def show(self, done: int, total: int, seconds: float) -> None:
        if seconds >= QUIET_SECONDS and _is_watched():
            stage = f"{done} of {total} recordings" if done < total else "working"
            self._write(f"bispec: {stage}, {seconds:.0f} s")

    def clear(self) -> None:
        self._write("")

    def _write(self, text: str) -> None:
        if text != self._text:
            print(
                f"\r{text:<{len(self._text)}}",
                end="" if text else "\r",
                file=sys.stderr,
                flush=True,
            )
            self._text = text
