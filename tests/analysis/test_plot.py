"""`plot` picks the picture from the file's shape, and draws the file's own numbers."""

import io
import tracemalloc

import netCDF4
import numpy as np
import pytest
import xarray as xr
from matplotlib.colors import LogNorm

from gambol import plot
from support.program import STATUS

pytestmark = pytest.mark.filterwarnings("error::UserWarning")

STIFFNESS = {"log_range": [1e4, 1e5], "count": 7}
HEIGHT = {"range": [0.01, 0.02], "count": 3}


def solve(gambol, parameters, outputs, code=0, **more):
    study = {"parameters": parameters, "time": 0.02, "outputs": outputs, **more}
    return gambol.solve(study, code=code)


def panels(figure):
    figure.savefig(io.BytesIO(), format="raw", dpi=20)
    return [ax for ax in figure.axes if ax.get_label() != "<colorbar>"]


def words(figure):
    return " ".join(text.get_text() for text in figure.texts)


def marks(ax, kind):
    return [tuple(xy) for line in ax.lines if line.get_label() == kind for xy in line.get_xydata()]


def cells(ax, layer=0):
    return ax.collections[layer].get_array().filled(np.nan).ravel()


def test_one_case_gives_series_with_a_vector_in_one_panel(gambol):
    outputs = ["velocity", "energy_error", "gap_max"]
    result = solve(gambol, {"initial_gap": 0.01}, outputs, solver={"verify": 1})
    velocity, energy, scalars = panels(plot(result))
    assert (velocity.get_xlabel(), velocity.get_ylabel()) == ("time (s)", "velocity (m s⁻¹)")
    for line, axis in zip(velocity.lines, "xyz", strict=True):
        assert line.get_label() == axis
        assert np.array_equal(line.get_data(), [result.time, result[f"velocity_{axis}"]])
    assert energy.get_ylabel() == "energy error (J)"
    assert scalars.texts[0].get_text() == "maximum gap = 0.01 m"


def test_impacts_are_numbered_from_one(gambol):
    result = solve(gambol, {"initial_gap": 0.01}, ["impact_speed"], time=0.2)
    (ax,) = panels(plot(result, "impact_speed"))
    assert np.array_equal(ax.lines[0].get_ydata(), result.impact_speed)
    assert ax.lines[0].get_xdata()[0] == 1


def test_one_axis_gives_curves(gambol):
    result = solve(gambol, {"c1": STIFFNESS}, ["gap", "force_z_max"])
    figure = plot(result)
    series, scalar = panels(figure)
    assert np.array_equal([line.get_ydata() for line in series.lines], result.gap)
    assert len({tuple(line.get_color()) for line in series.lines}) == 7
    assert (figure.axes[1].get_ylabel(), figure.axes[1].get_yscale()) == ("c1 (Pa)", "log")
    assert np.array_equal(scalar.lines[0].get_data(), [result.c1, result.force_z_max])
    assert (scalar.get_xscale(), scalar.get_ylabel()) == ("log", "maximum force in z (N)")


@pytest.mark.parametrize(
    ("values", "scale"), [([1e3, 1e4, 1e5], "log"), ([1e3, 5e4, 1e5], "linear")]
)
def test_a_list_of_decades_gets_a_log_axis(gambol, values, scale):
    (ax,) = panels(plot(solve(gambol, {"c1": values}, ["gap_max"])))
    assert ax.get_xscale() == scale


def test_two_axes_give_a_map_with_unfinished_cases_marked(gambol):
    result = solve(gambol, {"c1": STIFFNESS, "initial_gap": HEIGHT}, ["gap", "gap_final"])
    result.status[1, 2], result.status[3, 0] = STATUS["timed_out"], STATUS["pending"]
    result.status[5, 0] = STATUS["unconverged"]
    figure = plot(result)
    (ax,) = panels(figure)
    assert np.array_equal(cells(ax), result.gap_final.T.values.ravel())
    assert (ax.get_xscale(), ax.get_yscale()) == ("log", "linear")
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("c1 (Pa)", "initial gap (m)")
    assert figure.axes[1].get_ylabel() == "final gap (m)"
    assert marks(ax, "failed") == [(result.c1[1], 0.02)]
    assert marks(ax, "pending") == [(result.c1[3], 0.01)]
    assert marks(ax, "unconverged") == [(result.c1[5], 0.01)]
    assert "1 of 21 cases are unconverged" in " ".join(words(figure).split())
    assert "1 of 21 cases failed (timed_out)" in words(figure)
    assert "not drawn: gap." in words(figure)


def test_without_scalars_the_map_is_of_the_last_time(gambol):
    result = solve(gambol, {"c1": STIFFNESS, "initial_gap": HEIGHT}, ["gap"])
    figure = plot(result)
    assert np.array_equal(cells(panels(figure)[0]), result.gap[:, :, -1].T.values.ravel())
    assert "time = 0.02 s" in words(figure)
    for ax, curves in zip(panels(plot(result, "gap")), result.gap.transpose("initial_gap", ...)):
        assert np.array_equal([line.get_ydata() for line in ax.lines], curves)


def test_colours_centre_on_zero_or_span_decades(gambol):
    parameters = {"initial_velocity_x": [-1, 0, 3], "initial_gap": [0.001, 2]}
    result = solve(gambol, parameters, ["velocity_x", "gap"], time=[0])
    signed, steep = (ax.collections[0].norm for ax in panels(plot(result)))
    assert (signed.vmin, signed.vmax) == (-3, 3)
    assert isinstance(steep, LogNorm)


def test_the_solvers_noise_is_not_drawn_as_a_pattern(gambol):
    result = solve(gambol, {"c1": STIFFNESS, "initial_gap": HEIGHT}, ["gap_final"])
    result.gap_final.values[:] = 1 + 1e-8 * np.random.default_rng(0).random(result.status.shape)
    (ax,) = panels(plot(result))
    assert np.ptp(ax.collections[0].norm(cells(ax))) < 1e-6


def test_more_axes_give_facets_on_one_colour_scale(gambol):
    parameters = {"drive": ["frozen", "contraction"], "c1": STIFFNESS, "initial_gap": HEIGHT}
    result = solve(gambol, parameters, ["gap_final"])
    facets = panels(plot(result))
    assert [ax.get_title() for ax in facets] == ["drive = frozen", "drive = contraction"]
    for ax, values in zip(facets, result.gap_final):
        assert np.array_equal(cells(ax), values.T.values.ravel())
        assert ax.collections[0].get_clim() == (result.gap_final.min(), result.gap_final.max())
    assert "drive = frozen" in words(plot(result.sel(drive="frozen")))


def test_samples_give_scatter_plots(gambol):
    parameters = {"c1": {"log_range": [1e4, 1e5]}, "initial_gap": {"range": [0.01, 0.02]}}
    result = solve(gambol, parameters, ["gap_final"], design={"sobol": 8})
    (ax,) = panels(plot(result))
    assert np.array_equal(ax.collections[0].get_offsets().T, [result.c1, result.initial_gap])
    assert np.array_equal(cells(ax), result.gap_final)
    assert ax.get_xscale() == "log"

    parameters["density"] = {"range": [900, 1100]}
    result = solve(gambol, parameters, ["gap_final"], design={"sobol": 8})
    for ax, name in zip(panels(plot(result)), parameters, strict=True):
        assert np.array_equal(ax.lines[0].get_data(), [result[name], result.gap_final])
        assert ax.lines[0].get_linestyle() == "None"


def test_a_table_of_words(gambol):
    gambol.write("drive\nfrozen\ncouple\nfrozen\n", "cases.csv")
    result = solve(gambol, {}, ["gap", "gap_final"], design={"table": "cases.csv"})
    scalar, series = panels(plot(result, ["gap_final", "gap"]))
    assert [text.get_text() for text in scalar.get_xticklabels()] == ["frozen", "couple"]
    assert list(scalar.lines[0].get_xdata()) == [0, 1, 0]
    assert len(series.get_legend().get_texts()) == 2


@pytest.mark.parametrize(
    "varied", [{}, {"c1": STIFFNESS}, {"c1": STIFFNESS, "initial_gap": HEIGHT}]
)
def test_all_cases_failed(gambol, varied):
    outputs, solver = ["gap", "gap_max", "impact_speed"], {"max_steps": 2, "retries": 0}
    result = solve(gambol, varied, outputs, code=3, solver=solver)
    figure = plot(result)
    assert len(marks(panels(figure)[0], "failed")) == result.status.size
    assert "failed (step_limit)" in words(figure)


def test_a_series_at_one_time_is_a_scalar(gambol):
    result = solve(gambol, {"initial_gap": HEIGHT}, ["gap"], time=[0])
    (ax,) = panels(plot(result))
    assert np.array_equal(ax.lines[0].get_data(), [result.initial_gap, result.gap[:, 0]])


@pytest.mark.parametrize("sizes", [{"a": 1000, "b": 1000}, {"sample": 1_000_000}])
def test_a_million_cases_leave_their_series_on_disk(tmp_path, sizes):
    with netCDF4.Dataset(tmp_path / "big.nc", "w") as file:
        file.layout_version = 1
        for name, size in {**sizes, "time": 200}.items():
            file.createDimension(name, size)
            file.createVariable(name, "f8", name)[:] = np.arange(size)
        for name, kind in {"status": "i1", "case": "i4", "peak": "f8"}.items():
            file.createVariable(name, kind, list(sizes))[:] = 0
        file["status"][(7,) * len(sizes)] = STATUS["crashed"]
        # Never written, so it takes no disk, but 1.6 GB if it is read.
        file.createVariable("wave", "f8", [*sizes, "time"], chunksizes=[10] * len(sizes) + [200])

    with xr.open_dataset(tmp_path / "big.nc") as result:
        tracemalloc.start()
        scalar, series = plot(result), plot(result, "wave")
        _, peak = tracemalloc.get_traced_memory()
        tracemalloc.stop()
    assert peak < 200e6
    assert "Curves for 25 of" in words(series)
    ax = scalar.axes[0]
    if "sample" in sizes:
        assert "20,001 of 1,000,000 samples" in words(scalar)
        assert [x for x, _ in marks(ax, "failed")] == [7]
    else:
        assert np.flatnonzero(cells(ax, layer=1) == 1).tolist() == [7007]


def test_close_values_keep_their_own_labels_and_colours(gambol):
    close = [1.0000001, 1.0000002]
    variables = {"a": close, "b": close}
    study = {
        "model": None,
        "variables": variables,
        "time": 1,
        "derived": {"y": "a * time", "z": "a"},
    }
    result = gambol.solve(study)
    first, second = panels(plot(result, "y"))
    assert [first.get_title(), second.get_title()] == [f"b = {value}" for value in close]
    assert [line.get_label() for line in first.lines] == [f"a = {value}" for value in close]
    assert first.lines[0].get_color() != first.lines[1].get_color()
    (ax,) = panels(plot(result, "z"))
    assert [float(text.get_text()) for text in ax.get_xticklabels()] == close


def test_derived_components_are_not_titled_with_the_formula_of_one(gambol):
    result = gambol.solve({"model": None, "time": 1, "derived": {"v_x": "time", "v_y": "2 * time"}})
    assert panels(plot(result))[0].get_title() == "v"


def test_the_caption_counts_cases_outside_the_range_of_validity(gambol):
    result = solve(gambol, {"initial_gap": HEIGHT}, ["gap_max"])
    assert "validity" not in words(plot(result))
    result.warning[1:] = 1
    way = result.warning.flag_meanings.split()[0]
    assert f"2 of the cases left the model's range of validity ({way})" in words(
        plot(result)
    ).replace("\n", " ")
