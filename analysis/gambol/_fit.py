"""Pictures of a calibration: data within their bands, residuals, profiles, and the starts."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import xarray as xr
from matplotlib.axes import Axes

from ._errors import InputError, hint, listing
from ._labels import label, name_ticks, readable, setting, typeset, units, word
from ._marks import is_logarithmic
from ._result import Array, is_words, whole_name
from ._sheet import Block
from ._style import colour, dot, grey, stroke
from ._text import with_error

MOST_QUANTITIES = 8
MOST_IN_LEGEND = 8
MOST_ERROR_BARS = 200
MOST_WARNINGS = 4
RISE_AT_95 = 3.84  # of chi-square, for one parameter
KINDS = ("observed", "fitted", "sigma", "lower", "upper")  # the ends of an output's variables


def best_fit(result: xr.Dataset) -> xr.Dataset:
    """Results of release 0.1.0 do not mark it, and a selection may have lost it."""
    chi_square = result["chi_square"].load()
    if not chi_square.ndim:
        return result
    mark = result.get("best_fit")
    if (
        mark is not None
        and mark.dims == chi_square.dims
        and "study_key" not in mark.attrs
        and mark.any()
    ):
        return result.isel(mark.argmax(...))
    return result.isel(chi_square.fillna(np.inf).argmin(...))


def is_posterior(result: xr.Dataset) -> bool:
    return "posterior_converged" in result and "log_evidence" in result


def misfit_name(result: xr.Dataset) -> str:
    return "chi-square" if result["reduced_chi_square"].notnull().any() else "sum of squares"


def fit_blocks(result: xr.Dataset, outputs: Sequence[str]) -> list[Block]:
    """Of a profile, the data are drawn against its best fit."""
    if "sample" not in result.dims:
        raise InputError("a fit's curves are those of its best start; `gambol replay` runs another")
    axes = result["chi_square"].dims
    best = best_fit(result)
    names = choose_quantities(result, outputs)
    blocks = []
    for name in names if outputs else names[:MOST_QUANTITIES]:
        rows = observations(best, name)
        seen, unseen = (rows.isel(observation=rows["held_out"].values == k) for k in (0, 1))
        if seen.sizes["observation"]:
            blocks.append(Block([("Data and fit", partial(draw_fit, seen))]))
            blocks.append(Block([("Residuals", partial(draw_residuals, seen))]))
        if unseen.sizes["observation"]:
            blocks.append(Block([("Held-out data and prediction", partial(draw_fit, unseen))]))
    for axis in axes:
        if is_posterior(result):
            blocks.append(
                Block([("Evidence", partial(draw_score, result["log_evidence"], "max", axis))])
            )
        else:
            blocks.append(Block([("Profile", partial(draw_profile, result, best, axis))]))
        if "held_out_coverage" in result:
            blocks.append(
                Block(
                    [("Held-out error", partial(draw_score, result["held_out_error"], "min", axis))]
                )
            )
    if best["sample_chi_square"].size > 1 and not is_posterior(result):
        blocks.append(Block([("Where the starts ended", partial(draw_starts, best))]))
    blocks[0].notes = notes(best, [setting(best[axis]) for axis in axes])
    if not outputs and names[MOST_QUANTITIES:]:
        blocks[0].notes.append(f"Not drawn: {listing(names[MOST_QUANTITIES:])}.")
    return blocks


def choose_quantities(result: xr.Dataset, outputs: Sequence[str]) -> list[str]:
    measured = [
        name.removesuffix("_observed")
        for name, variable in result.data_vars.items()
        if name.endswith("_observed") and "observation" in variable.dims
    ]
    for name in outputs:
        if name not in [*measured, *map(whole_name, measured)]:
            raise InputError(f"'{name}' is not among the data. {hint(name, measured)}")
    if not measured:
        raise InputError("the result has nothing to draw")
    return [name for name in measured if not outputs or {name, whole_name(name)} & set(outputs)]


def estimate_text(best: xr.Dataset, name: str, estimate: float, error: float) -> str:
    unit = units(best[name]) if name in best else ""
    return f"{readable(name)} = {typeset(with_error(estimate, error))} {unit}".strip()


def notes(best: xr.Dataset, place: Sequence[str]) -> list[str]:
    if np.isnan(best["chi_square"]):
        return ["There is no fit to draw."]
    columns = ["estimate", "standard_error"]
    estimates = best[columns].to_dataframe()[columns].dropna(subset="estimate")
    coverage = float(best.get("held_out_coverage", np.nan))
    has_bands = any(name.endswith("_lower") for name in best.data_vars)
    values = [estimate_text(best, name, *row) for name, row in estimates.iterrows()]
    warnings = str(best["fit_warnings"].values).splitlines()
    return [
        f"{'Posterior' if is_posterior(best) else 'Best fit'}: {', '.join([*place, *values])}.",
        "A band holds 95% of new measurements." if has_bands else "",
        f"The bands hold {coverage:.0%} of the held-out values." if coverage >= 0 else "",
        *(f"Warning: {line}." for line in warnings[:MOST_WARNINGS]),
        "`gambol report` has more warnings." if warnings[MOST_WARNINGS:] else "",
    ]


def observations(best: xr.Dataset, name: str) -> xr.Dataset:
    """The rows that measure `name`, with what to draw them against, and which share a curve."""
    rows = best.isel(observation=best[f"{name}_observed"].notnull().values)
    conditions = [
        variable.load()
        for key, variable in rows.data_vars.items()
        if variable.dims == ("observation",) and not key.endswith(tuple(f"_{k}" for k in KINDS))
    ]
    conditions = [c for c in conditions if c.notnull().all() and np.unique(c).size > 1]
    numbers = [
        c for c in conditions if not is_words(c) and c.name not in ("experiment", "held_out")
    ]
    along = max(numbers, key=lambda c: (c.name == "time", np.unique(c).size), default=None)
    others = [np.unique(c, return_inverse=True)[1] for c in conditions if c is not along]
    count = rows.sizes["observation"]
    curve = np.unique(others, axis=1, return_inverse=True)[1].ravel() if others else np.zeros(count)
    if along is None:
        along = xr.DataArray(np.arange(count), dims="observation", name="observation")
    blank = xr.full_like(rows[f"{name}_observed"], np.nan)
    found = xr.Dataset({kind: rows.get(f"{name}_{kind}", blank).variable for kind in KINDS})
    is_held_out = rows["held_out"].values if "held_out_coverage" in rows else np.zeros(count)
    found["held_out"] = "observation", is_held_out
    return found.assign(
        along=along.variable, curve=("observation", curve), experiment=rows["experiment"].variable
    ).assign_attrs(xlabel=label(along), ylabel=label(rows[f"{name}_observed"], name))


def curves(rows: xr.Dataset) -> list[tuple[str, xr.Dataset]]:
    """Each with its colour, and sorted along its axis; too many to tell apart become one."""
    numbers = np.unique(rows["curve"])
    groups = [rows.isel(observation=rows["curve"].values == number) for number in numbers[:100]]
    if numbers.size > len(groups):
        return [(colour(0), rows.assign_attrs(is_scatter=True))]
    return [(colour(k), group.sortby("along")) for k, group in enumerate(groups)]


def draw_fit(rows: xr.Dataset, ax: Axes) -> None:
    groups = curves(rows)
    is_named = 1 < len(groups) == np.unique(rows["experiment"]).size <= MOST_IN_LEGEND
    for ink, group in groups:
        x = group["along"].values
        has_bars = rows["along"].size <= MOST_ERROR_BARS and group["lower"].isnull().all()
        sigma = group["sigma"].values if has_bars and group["sigma"].notnull().any() else None
        size = dot(6 if rows["along"].size <= MOST_ERROR_BARS else 3)
        ax.errorbar(
            x,
            group["observed"].values,
            sigma,
            fmt=".",
            color=ink,
            alpha=0.6,
            lw=stroke(0.8),
            ms=size,
        )
        style = "-" if np.unique(x).size > 2 and "is_scatter" not in group.attrs else "x"
        draw_band(group, ink if groups[1:] else colour(1), style == "-", ax)
        name = f"experiment {group['experiment'].values[0]}" if is_named else None
        ax.plot(
            x, group["fitted"].values, style, color=ink if groups[1:] else colour(1), label=name
        )
    set_abscissa(rows, ax)
    ax.set_ylabel(rows.ylabel)


def draw_band(group: xr.Dataset, ink: str, is_curve: bool, ax: Axes) -> None:
    x, lower, upper = (group[name].values for name in ("along", "lower", "upper"))
    if is_curve:
        ax.fill_between(x, lower, upper, color=ink, alpha=0.18, linewidth=0)
    elif x.size <= MOST_ERROR_BARS:
        x, first = np.unique(x, return_index=True)
        ax.vlines(x, lower[first], upper[first], color=ink, alpha=0.25, linewidth=stroke(6))


def draw_residuals(rows: xr.Dataset, ax: Axes) -> None:
    has_sigma = bool(rows["sigma"].notnull().all())
    for ink, group in curves(rows):
        residuals = (group["observed"] - group["fitted"]) / (group["sigma"] if has_sigma else 1)
        ax.plot(group["along"].values, residuals.values, ".", color=ink)
    ax.axhline(0, color=grey(0.5), linewidth=stroke(0.8))
    if has_sigma:
        ax.axhspan(-2, 2, color=grey(0.07), zorder=0)
    set_abscissa(rows, ax)
    ax.set_ylabel("(data - fit) / sigma" if has_sigma else f"data - fit of {rows.ylabel}")


def spans(values: Array, ratio: float) -> bool:
    return bool(values.size and values.min() > 0 and values.max() > ratio * values.min())


def set_abscissa(rows: xr.Dataset, ax: Axes) -> None:
    x = np.unique(rows["along"])
    if spans(x, 10) and np.median(x) < x.max() / 4:  # bunched towards zero
        ax.set_xscale("log")
    ax.set_xlabel(rows.xlabel)


def name_words(axis: xr.DataArray, ax: Axes) -> None:
    if is_words(axis):
        name_ticks(ax.xaxis, range(axis.size), [word(value) for value in axis.values])


def draw_profile(result: xr.Dataset, best: xr.Dataset, axis: str, ax: Axes) -> None:
    """Where sigma is estimated, or the residuals exceed it, the rise that counts is scaled."""
    chi_square = result["chi_square"]
    lowest = chi_square.min([other for other in chi_square.dims if other != axis])
    ax.plot(result[axis].values, lowest.values, "o" if is_words(result[axis]) else "o-")
    if best["degrees_of_freedom"] > 0 and not is_words(result[axis]):
        scale = float(best["chi_square"] / best["degrees_of_freedom"])
        scale = scale if np.isnan(best["reduced_chi_square"]) else max(scale, 1)
        limit = float(best["chi_square"]) + RISE_AT_95 * scale
        ax.axhline(limit, color=grey(0.6), linestyle="--", linewidth=stroke(0.8), label="95% limit")
    if is_logarithmic(result[axis]):
        ax.set_xscale("log")
    name_words(result[axis], ax)
    if spans(lowest.dropna(axis).values, 100):
        ax.set_yscale("log")
    ax.set(xlabel=label(result[axis]), ylabel=misfit_name(result))


def draw_score(score: xr.DataArray, better: str, axis: str, ax: Axes) -> None:
    """Of each value on the axis, the best over any other lists."""
    best = getattr(score, better)([other for other in score.dims if other != axis])
    ax.plot(score[axis].values, best.values, "o" if is_words(score[axis]) else "o-")
    if is_logarithmic(score[axis]):
        ax.set_xscale("log")
    name_words(score[axis], ax)
    ax.set(xlabel=label(score[axis]), ylabel=readable(score.name))


def draw_starts(best: xr.Dataset, ax: Axes) -> None:
    ends = np.sort(best["sample_chi_square"].dropna("sample").values)
    ax.plot(np.arange(1, ends.size + 1), ends, "o")
    if spans(ends, 10):
        ax.set_yscale("log")
    elif ends.size and ends[-1] > 0:  # so that rounding does not look like disagreement
        ax.set_ylim(0, 1.1 * ends[-1])
    ax.locator_params(axis="x", integer=True)
    ax.set(xlabel="starts, best first", ylabel=misfit_name(best))
