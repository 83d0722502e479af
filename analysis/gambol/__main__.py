"""The commands `gambol plot` and `gambol animate`."""

import argparse
import contextlib
import sys
import warnings
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

from ._errors import InputError, hint
from ._files import SIGNATURE, check_replaceable, check_suffix, replacing
from ._text import visible

if TYPE_CHECKING:
    import xarray as xr

STILLS = [".png", ".pdf", ".svg"]
FILMS = [".gif", ".mp4"]
VECTOR_DPI = 300  # For the dense parts of a PDF or an SVG, which are drawn as images.


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}. See `{self.prog} --help`")


def read_label(text: str) -> tuple[str, str]:
    name, equals, words = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"a label is NAME=TEXT, not '{text}'")
    return name.strip(), words


def read_numbers(text: str) -> list[int]:
    try:
        return [int(number) for number in text.split(",")]
    except ValueError:
        raise argparse.ArgumentTypeError(f"give numbers, as in 1,3, not '{text}'") from None


def read_view(text: str) -> tuple[float, float]:
    try:
        turn, tilt = map(float, text.split(","))
    except ValueError:
        raise argparse.ArgumentTypeError(f"give two angles, as in 30,20, not '{text}'") from None
    return turn, tilt


def add_appearance(command: argparse.ArgumentParser) -> None:
    add = command.add_argument_group("appearance").add_argument
    add(
        "--label",
        metavar="NAME=TEXT",
        action="append",
        type=read_label,
        default=[],
        help="your own words for a name, to which its units are added; may be repeated",
    )
    add("--title", metavar="TEXT", help="your own heading; --title '' gives none")
    add("--mathtext", action="store_true", help="set $...$ in your labels and title as mathematics")
    add("--no-caption", action="store_true", help="leave out the notes below the picture")
    add("--size", help="a width, or a width and a height: 85mm, 7x3in")
    add("--dpi", metavar="N", type=float, help="dots per inch")
    add(
        "--style",
        action="append",
        default=[],
        help="a matplotlib style, or a file such as matplotlibrc; may be repeated",
    )


def add_outputs(command: argparse.ArgumentParser, show: str, against: str) -> None:
    command.add_argument(
        "--show",
        metavar="NAME,...",
        action="extend",
        type=lambda text: [name.strip() for name in text.split(",")],
        help=show,
    )
    command.add_argument("--against", metavar="NAME", help=against)


def add_filming(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add("--frames", metavar="N", type=int, help="show at most this many frames")
    add("--color", metavar="NAME", help="colour by this field on the nodes, or by 'body'")
    add(
        "--view",
        metavar="TURN,TILT",
        type=read_view,
        help="the camera's angles in degrees; 0,0 looks along y, and 0,90 looks down",
    )
    add(
        "--trust",
        action="store_true",
        help="let a replay run the command, plug-in or routine that the result names",
    )


def parse(arguments: Sequence[str] | None) -> argparse.Namespace:
    parser = Parser(prog="gambol", allow_abbrev=False)
    commands = parser.add_subparsers(dest="command", required=True, prog="gambol")

    def add_command(name: str, summary: str, output: str, case: str) -> argparse.ArgumentParser:
        command = commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        command.add_argument("file", metavar="FILE", type=Path, help="a result file")
        command.add_argument("-o", "--output", metavar="PICTURE", type=Path, help=output)
        command.add_argument("--case", metavar="N", type=int, help=case)
        add_appearance(command)
        return command

    plot = add_command(
        "plot",
        "Draw a result: series for one case, curves for one axis, maps for two, facets beyond.",
        output="a .png, .pdf or .svg; by default FILE's name with .png, in the current folder",
        case="draw this case alone",
    )
    add_outputs(
        plot,
        "the outputs to draw; a vector's name selects its components",
        "put this output, or this axis of the study, along x",
    )
    plot.add_argument(
        "--panels",
        metavar="N,...",
        type=read_numbers,
        default=[],
        help="keep only these panels, counted from 1 along the rows",
    )
    plot.add_argument(
        "--at",
        metavar="NAME=VALUE",
        action="append",
        default=[],
        help="take the slice nearest to this value of an axis or of time; may be repeated",
    )
    animate = add_command(
        "animate",
        "Make a film of one case, replaying it if no frames were stored.",
        output="a .gif or .mp4, or a .png, .pdf or .svg for a still strip of frames; "
        "by default FILE's name with .gif, in the current folder",
        case="by default the first",
    )
    add_outputs(animate, "trace these series, in place of the bodies", "and put this one along x")
    add_filming(animate)
    return parser.parse_args(arguments)


@contextlib.contextmanager
def styled(styles: Sequence[str], dpi: float | None) -> Iterator[None]:
    import matplotlib.style

    from ._style import preferred

    known = [name for name in matplotlib.style.available if not name.startswith("_")]
    for style in styles:
        if style not in [*known, "default"] and not Path(style).is_file():
            raise InputError(
                f"'{style}' is no file, and no style of matplotlib. {hint(style, known)}"
            )
    if dpi is not None and not 10 <= dpi <= 2400:
        raise InputError(f"--dpi must be between 10 and 2400, not {dpi:g}")
    with matplotlib.style.context(styles):
        # Many journals refuse the Type 3 fonts that matplotlib embeds by default.
        matplotlib.rcParams["pdf.fonttype"] = preferred("pdf.fonttype", 42)
        matplotlib.rcParams.update({"figure.dpi": dpi, "savefig.dpi": dpi} if dpi else {})
        yield


def draw(result: "xr.Dataset", options: argparse.Namespace, path: Path) -> None:
    from ._animate import animate
    from ._plot import plot
    from ._result import select
    from ._strip import strip
    from ._style import preferred

    asked = {name: getattr(options, name) for name in ("title", "size", "mathtext")}
    asked |= {"labels": dict(options.label), "caption": not options.no_caption}
    if options.command == "animate":
        asked |= {name: getattr(options, name) for name in ("frames", "color", "view", "trust")}
    if path.suffix.lower() in FILMS:
        animate(result, path, options.case, outputs=options.show, against=options.against, **asked)
        return
    check_replaceable(path)
    if options.command == "animate":
        if options.show or options.against:
            raise InputError("--show and --against need a film; `gambol plot` draws still curves")
        figure = strip(result, options.case, **asked)
    else:
        chosen = select(result, options.at, options.case)
        figure = plot(chosen, options.show, options.against, panels=options.panels, **asked)
    dpi = preferred("savefig.dpi", "figure" if path.suffix.lower() == ".png" else VECTOR_DPI)
    with replacing(path) as draft:
        figure.savefig(draft, dpi=dpi, metadata={"Creator": SIGNATURE})
    if options.no_caption and figure.get_label():  # It may tell of failed cases.
        print("caption left out:", *figure.get_label().splitlines(), file=sys.stderr)


def run(options: argparse.Namespace) -> None:
    from ._result import open_result

    plotting = options.command == "plot"
    path = options.output or Path(options.file.stem + (".png" if plotting else ".gif"))
    with open_result(options.file) as result:
        if path.exists() and path.samefile(options.file):
            raise InputError(f"'{path}' is the result file; choose another name with -o")
        check_suffix(path, STILLS if plotting else FILMS + STILLS)
        with styled(options.style, options.dpi), warnings.catch_warnings(record=True) as caught:
            draw(result, options, path)
        cases = result["case"]
        guessed = not plotting and options.case is None and cases.size > 1
        what = f"case {cases.values.flat[0]} (of {cases.size}; see --case) of " if guessed else ""
    for text in dict.fromkeys(str(each.message) for each in caught if each.category is UserWarning):
        text = "the panels do not fit; give a larger --size" if "collapsed" in text else text
        print("gambol: warning:", visible(text), file=sys.stderr)
    print(f"drew {what}{options.file} -> {path}", file=sys.stderr)


def main(arguments: Sequence[str] | None = None) -> int:
    try:
        run(parse(arguments))
    except KeyboardInterrupt:
        return 130
    except InputError as error:
        return fail(str(error), 2)
    except ModuleNotFoundError as error:
        needs = "pictures need xarray, netCDF4, matplotlib and Pillow"
        return fail(f"{sys.executable} has no module '{error.name}': {needs}", 1)
    except OSError as error:
        return fail(str(error), 1)
    except Exception as error:
        return fail(f"cannot draw this: {type(error).__name__}: {error}", 1)
    return 0


def fail(message: str, code: int) -> int:
    print("gambol: error:", visible(message.replace("\n", " ")), file=sys.stderr)
    return code


if __name__ == "__main__":
    sys.exit(main())
