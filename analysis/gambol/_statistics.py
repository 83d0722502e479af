"""Pictures of a sample: histograms, probabilities, and bands over time."""

from collections.abc import Sequence

import numpy as np
import xarray as xr
from matplotlib.axes import Axes

from ._labels import label, readable
from ._marks import is_constant, lay_along, spans_decades
from ._result import Array
from ._style import colour, cycled, dot, grey, stroke

FEWEST_SAMPLES = 26  # Fewer make no histogram, and all their curves fit in a panel.
MOST_BINS = 60
SUFFIXES = ("expected", "expected_conf", "quantiles", "quantiles_conf", "samples")

Slices = Sequence[tuple[str | None, xr.DataArray, xr.Dataset]]  # label, values and statistics


def statistics_of(result: xr.Dataset, output: str) -> xr.Dataset | None:
    """The output's statistics under their short names, if they are those of this selection."""
    found = {suffix: result.get(f"{output}_{suffix}") for suffix in SUFFIXES}
    if any(variable is None or "sample" in variable.dims for variable in found.values()):
        return None
    size = result.sizes.get("sample", 0)
    statistics = xr.Dataset(found)
    if size < FEWEST_SAMPLES or statistics["samples"].max() > size:
        return None
    axis = next((name for name in statistics.coords if str(name).rstrip("_") == "quantile"), None)
    if axis not in statistics.dims:
        for suffix in ("quantiles", "quantiles_conf"):
            statistics[suffix] = statistics[suffix].expand_dims("level")
        return statistics.assign_coords(level=[statistics[axis].item() if axis else np.nan])
    return statistics.rename({axis: "level"})


def is_probability(statistics: xr.Dataset) -> bool:
    return str(statistics["expected"].attrs.get("long_name")).startswith("Probability")


def size_notes(statistics: xr.Dataset) -> list[str]:
    """Says which quantiles the sample is too small for."""
    unbounded = np.isinf(statistics["quantiles_conf"])
    levels = statistics["level"][unbounded.any([k for k in unbounded.dims if k != "level"])].values
    if is_probability(statistics) or not levels.size:
        return []
    shares = " and ".join(f"{100 * level:g}%" for level in levels)
    return [f"The sample is too small to bound its {shares} quantile{'s' * (levels.size > 1)}."]


def bin_edges(values: Array, logarithmic: bool) -> Array:
    if is_constant(values):
        return np.asarray(values[0] + np.array([-1, 1]) * (abs(values[0]) or 1) / 100)
    if np.ptp(values) <= MOST_BINS and (values == values.round()).all():
        return np.arange(values.min() - 0.5, values.max() + 1)
    count = min(int(2 * values.size ** (1 / 3)), MOST_BINS) + 1
    return even_edges(values, count, logarithmic)


def even_edges(values: Array, count: int, logarithmic: bool) -> Array:
    if logarithmic:
        return np.asarray(np.geomspace(values.min(), values.max(), count))
    return np.asarray(np.linspace(values.min(), values.max(), count))


def histogram(slices: Slices, ax: Axes) -> None:
    """Above the bars, a dot marks the expected value, and ticks on a line mark the quantiles."""
    ax.set(xlabel=label(slices[0][1]), ylabel="share of the samples")
    columns = [values[np.isfinite(values)] for values in (each.values for _, each, _ in slices)]
    everything = np.concatenate(columns)
    if not everything.size:
        return
    if spans_decades(everything):
        ax.set_xscale("log")
    edges = bin_edges(everything, spans_decades(everything))
    shares = [np.histogram(column, edges)[0] / max(column.size, 1) for column in columns]
    for k, (name, _, statistics) in enumerate(slices):
        ink, height = colour(k), np.max(shares) * (1.08 + 0.06 * k)
        ax.stairs(shares[k], edges, color=ink, fill=True, alpha=0.4 / np.sqrt(len(slices)))
        ax.stairs(shares[k], edges, color=ink, linestyle=cycled(k).get("linestyle", "-"))
        quantiles = statistics["quantiles"].values
        ax.plot(
            quantiles, np.full(quantiles.size, height), "|-", color=ink, lw=stroke(0.8), label=name
        )
        ax.plot(statistics["expected"], height, "o", color=ink, markersize=dot(4))
    if slices[1:]:  # The legend avoids lines, but not bars.
        ax.set_ylim(top=np.max(shares) * (1.2 + 0.2 * len(slices)))


def probability_bars(slices: Slices, ax: Axes) -> None:
    for k, (name, _, statistics) in enumerate(slices):
        p, half = statistics["expected"].item(), statistics["expected_conf"].item()
        ax.bar(
            k,
            p,
            yerr=[[min(half, p)], [min(half, 1 - p)]],
            color=colour(k),
            ecolor=grey(1),
            capsize=4,
        )
        ax.plot([], [], "s", color=colour(k), label=name)
    ax.set(
        xticks=[], xlim=(-1, len(slices)), ylabel=f"probability of {readable(slices[0][1].name)}"
    )


def distribution(slices: Slices, ax: Axes) -> None:
    (probability_bars if is_probability(slices[0][2]) else histogram)(slices, ax)


def bands(output: xr.DataArray, statistics: xr.Dataset, ax: Axes) -> None:
    """The expected value with its interval, within bands between the quantiles."""
    time = lay_along(ax, "x", output["time"])
    expected, half = statistics["expected"].values, statistics["expected_conf"].values
    low, high = expected - half, expected + half
    if is_probability(statistics):
        low, high = low.clip(0, 1), high.clip(0, 1)
        ax.set_ylabel(f"probability of {readable(output.name)}")
    else:
        quantile_bands(time, statistics["quantiles"].transpose("level", "time"), ax)
        ax.set_ylabel(label(output))
    ax.fill_between(time, low, high, color=colour(1), alpha=0.35, linewidth=0)
    ax.plot(time, expected, color=colour(1), label="expected, with its interval")


def quantile_bands(time: Array, quantiles: xr.DataArray, ax: Axes) -> None:
    """Pairs the quantiles from the outside in. One that is left over is a line."""
    names, values = [f"{100 * level:g}%" for level in quantiles["level"].values], quantiles.values
    for k in range(len(names) // 2):
        ax.fill_between(time, values[k], values[-1 - k], color=colour(0), alpha=0.2, linewidth=0)
        shade = {"color": colour(0), "alpha": 1 - 0.8 ** (k + 1), "linewidth": stroke(6)}
        ax.plot([], [], label=f"{names[k]} to {names[-1 - k]}", **shade)
    if len(names) % 2:
        ax.plot(time, values[len(names) // 2], color=colour(0), label=names[len(names) // 2])
