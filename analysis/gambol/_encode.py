"""Writes images to a film one at a time, so that a long film needs no more memory."""

import contextlib
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
from PIL import GifImagePlugin, Image

from ._files import SIGNATURE
from ._result import Array, spread

Render = Callable[[int], Array]  # a frame's pixels: (row, column, RGB)


def write_gif(path: Path, render: Render, count: int, milliseconds: int, colours: int) -> None:
    """All frames share a palette, and each stores only the pixels that changed."""
    unchanged = colours  # The entry after the palette's last is transparent.
    examples = Image.fromarray(np.vstack([render(frame) for frame in spread(count, 4)]))
    palette = examples.quantize(colours, Image.Quantize.MAXCOVERAGE, kmeans=2)
    entries = (palette.getpalette() + [0] * 3 * colours)[: 3 * colours]
    palette.putpalette(entries)
    previous = None
    style = {"duration": milliseconds, "disposal": 1, "transparency": unchanged}
    with path.open("wb") as file:
        for frame in range(count):
            image = Image.fromarray(render(frame)).quantize(
                palette=palette, dither=Image.Dither.NONE
            )
            pixels = np.array(image)
            if previous is not None:
                image.frombytes(np.where(pixels == previous, np.uint8(unchanged), pixels).tobytes())
            else:
                image.putpalette([*entries, 0, 0, 0])
                info = {"loop": 0, "comment": SIGNATURE}
                file.writelines(GifImagePlugin.getheader(image, info=info)[0])
            file.writelines(GifImagePlugin.getdata(image, **style))
            previous = pixels
        file.write(b";")


def write_mp4(path: Path, render: Render, count: int, milliseconds: int) -> None:
    height, width, _ = render(0).shape
    command = [
        *f"ffmpeg -y -loglevel error -f rawvideo -pix_fmt rgb24 -s {width}x{height}".split(),
        *f"-framerate 1000/{milliseconds} -i - -pix_fmt yuv420p".split(),
        *("-vf", "pad=ceil(iw/2)*2:ceil(ih/2)*2:color=white"),  # yuv420p needs even sides
        *("-metadata", f"comment={SIGNATURE}"),
        str(path.absolute()),
    ]
    with tempfile.TemporaryFile("w+", errors="replace") as log:
        # If ffmpeg stops early, its own message says more than the broken pipe does.
        ffmpeg = subprocess.Popen(command, stdin=subprocess.PIPE, stderr=log)
        assert ffmpeg.stdin
        try:
            with contextlib.suppress(BrokenPipeError), ffmpeg.stdin:
                for frame in range(count):
                    ffmpeg.stdin.write(render(frame).tobytes())
        finally:
            ffmpeg.wait()
        if ffmpeg.returncode != 0:
            log.seek(0)
            raise OSError(f"ffmpeg failed: {' '.join(log.read().split())}")
