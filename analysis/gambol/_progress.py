"""Shows what the program prints to standard error while it runs, with its progress as a bar."""

import json
import sys
import warnings
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tqdm.auto import tqdm

MARK = b'{"progress": '


def can_redraw() -> bool:
    return "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())


def new_bar(done: int, total: int | None) -> "tqdm | None":
    """None where tqdm is not installed, since a run does not depend on it."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # A notebook without ipywidgets gets a bar of text.
            from tqdm.auto import tqdm
    except ImportError:
        return None
    return tqdm(total=total, initial=done, unit=" cases", leave=False, miniters=0, file=sys.stderr)


class Display:
    """The bar appears with the first line of progress, so a short run has none."""

    def __init__(self) -> None:
        self.bar: tqdm | None = None
        self.rest = b""

    def feed(self, data: bytes) -> None:
        *lines, self.rest = (self.rest + data).split(b"\n")
        for line in lines:
            # A user's model may have left its own line unfinished.
            text, mark, progress = line.partition(MARK)
            try:
                self.advance(**json.loads(mark + progress)["progress"])
            except (ValueError, TypeError):
                self.say(line)
                continue
            if text:
                self.say(text)

    def advance(self, done: int, total: int | None, failed: int, stage: str | None) -> None:
        if self.bar is None:
            self.bar = new_bar(done, total)
        if self.bar is not None:
            self.bar.total = total
            self.bar.set_description_str(stage or "", refresh=False)
            self.bar.set_postfix_str(f"{failed} failed" if failed else "", refresh=False)
            self.bar.update(done - self.bar.n)

    def say(self, line: bytes) -> None:
        write = print if self.bar is None else self.bar.write
        write(line.decode(errors="replace"), file=sys.stderr)

    def close(self) -> None:
        if self.rest:
            self.say(self.rest)
        if self.bar is not None:
            self.bar.close()
