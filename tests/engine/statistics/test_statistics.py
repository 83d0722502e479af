"""The statistics of a sample, in the file and in the report."""

import json
import signal

import numpy as np
import pytest
import xarray as xr

from bench.timing import WATCH_MEMORY, peak_megabytes
from support import functions
from support.program import SANITIZED, STATUS, assert_same_bits, wait_until

NORMAL = {"normal": {"mean": 0, "sd": 1}}


def study(design, derived, variables=None, **more):
    variables = {"a": NORMAL, "b": {"range": [0, 1]}, **(variables or {})}
    return {"model": None, "variables": variables, "design": design, "derived": derived, **more}


def assert_like_numpy(result, name, samples=slice(None)):
    values = result[name].isel(sample=samples)
    quantiles = values.quantile(
        result["quantile"].values, "sample", skipna=bool(values.isnull().any())
    )
    for suffix, wanted in [
        ("expected", values.mean("sample")),
        ("sd", values.std("sample", ddof=1)),
        ("quantiles", quantiles),
        ("samples", values.count("sample")),
    ]:
        got = result[f"{name}_{suffix}"]
        np.testing.assert_allclose(got, wanted.transpose(*got.dims), rtol=1e-11, atol=1e-13)


@pytest.mark.parametrize("design", ["random", "lhs", "sobol"])
def test_scalars_and_series_for_each_value_of_the_lists(gambol, design):
    derived = {"y": "k * a + m", "z": "a * time + k * b"}
    lists = {"k": [1, 2, 3], "m": [0, 5]}
    result = gambol.solve(study({design: 300}, derived, lists, time=[0, 1, 2]))
    assert result.z_quantiles_conf.dims == ("k", "m", "quantile", "time")
    assert result["quantile"].values.tolist() == [0.025, 0.5, 0.975]
    assert_like_numpy(result, "y")
    assert_like_numpy(result, "z")
    assert (abs(result.y_expected - result.m) < 2 * result.y_expected_conf).all()
    rows = json.loads(gambol("report", "study.nc", "--json").out)["statistics"]
    last = rows[-1]
    assert (len(rows), last["output"], last["where"], last["time"]) == (
        12,
        "z",
        {"k": 3, "m": 5},
        2,
    )
    assert last["expected"] == result.z_expected[-1, -1, -1]
    assert last["quantiles"][0]["conf"] == result.z_quantiles_conf[-1, -1, 0, -1]


def test_more_columns_than_are_held_at_once(gambol):
    lists = {"k": list(range(1, 8)), "m": list(range(9))}
    time = {"range": [0, 1], "count": 401}
    assert_like_numpy(gambol.solve(study({"lhs": 9}, {"z": "a*k + m*time"}, lists, time=time)), "z")
    time = {"range": [0, 1], "count": 17000}
    assert_like_numpy(gambol.solve(study({"lhs": 9}, {"z": "a * time"}, time=time)), "z")


def test_each_row_of_a_crossed_table(gambol):
    gambol.write("k\n1\n10\n", "rows.csv")
    result = gambol.solve(study({"table": "rows.csv", "sobol": 64}, {"y": "k * b"}))
    np.testing.assert_allclose(result.y_expected, [0.5, 5], rtol=0.01)
    assert "k = 10" in gambol("report", "study.nc").out


def test_a_saltelli_design_counts_its_independent_rows(gambol):
    result = gambol.solve(study({"saltelli": 64}, {"y": "a + b"}))
    assert_like_numpy(result, "y", [row for row in range(256) if row % 4 in (0, 3)])
    assert "statistics of 128 samples" in gambol("report", "study.nc").out


def test_a_probability_has_an_interval_even_without_a_hit(gambol):
    derived = {"never": "a > 9", "always": "not never", "some": "b < 0.3", "zero": "0 * a"}
    result = gambol.solve(study({"sobol": 1000}, derived))
    assert (result.never_expected, result.always_expected) == (0, 1)
    exact = 1 - 0.025 ** (1 / 1000)
    np.testing.assert_allclose([result.never_expected_conf, result.always_expected_conf], exact)
    assert abs(result.some_expected - 0.3) <= result.some_expected_conf < 0.01
    assert result.zero_expected_conf == result.zero_sd_conf == 0
    assert "probability 0, from 0 to 0.003682" in gambol("report", "study.nc").out


def test_failed_cases_are_counted_and_widen_a_probability(gambol):
    derived = {"y": "sqrt(0.9 - b)", "small": "y < 0.1"}
    result = gambol.solve(study({"sobol": 1024}, derived, allow_failed=0.2))
    assert_like_numpy(result, "y")
    nfailed = int((result.status != 0).sum())
    assert result.y_samples == 1024 - nfailed < 1024
    assert result.small_expected + result.small_expected_conf > 0.11  # If they all are small.
    report = gambol("report", "study.nc").out
    assert f"{nfailed} of 1024 samples have no value" in report and "biases" in report


def test_a_model_whose_cases_fail_or_are_unconverged(gambol):
    parameters = {"shape": "box", "law": "impulse", "restitution": 0.9, "initial_gap": 0.3}
    parameters["initial_rotation_x"] = parameters["initial_rotation_y"] = {"range": [0.1, 1]}
    toss = {"model": "rigid", "parameters": parameters, "design": {"random": 6}, "time": 3}
    result = gambol.solve({**toss, "outputs": ["position_z_final"]})
    assert (result.status == STATUS["unconverged"]).any() and result.position_z_final_samples == 6
    assert result.position_z_final_sd.units == "m"
    failed = gambol.solve({**toss, "outputs": ["gap_max"], "solver": {"max_steps": 5}}, code=3)
    assert failed.gap_max_samples == 0 and failed.gap_max_expected.isnull()


def test_quantiles_may_change_without_a_new_case(gambol):
    before = gambol.solve(study({"random": 100}, {"y": "a"}))
    assert np.isinf(before.y_quantiles_conf).values.tolist() == [True, False, True]
    assert (
        "too small to bound the quantiles marked ?; that takes 146"
        in gambol("report", "study.nc").out
    )
    gambol("run", "study.yaml", "--set", "quantiles=[0.9, 0.25]")
    after = gambol.load()
    assert after["quantile"].values.tolist() == [0.25, 0.9]
    assert_like_numpy(after, "y")
    np.testing.assert_array_equal(after.seconds, before.seconds)


@pytest.mark.parametrize(
    ("quantiles", "message"),
    [([5, 95], "write 95% as 0.95"), ([], "a list of"), ([0.5, 0.5], "0.5"), (["low"], "number")],
)
def test_bad_quantiles(gambol, quantiles, message):
    bad = study({"random": 9}, {"y": "a"}, quantiles=quantiles)
    assert message in gambol.refusal("run", gambol.write(bad))


def test_a_grid_has_no_statistics(gambol):
    grid = {"model": None, "variables": {"a": [1, 2]}, "derived": {"y": "a"}, "quantiles": [0.5]}
    assert "quantiles has no effect" in gambol("run", gambol.write(grid)).err
    assert "y_expected" not in gambol.load()


def test_the_names_of_a_study_come_first(gambol):
    result = gambol.solve(study({"random": 50}, {"y": "a", "y_sd": "2 * a"}, {"quantile": [1, 2]}))
    assert (result.y_sd == 2 * result.y).all()
    assert result.y_quantiles.dims == ("quantile", "quantile_")
    assert "y_sd" in gambol("report", "study.nc").out


def test_neither_an_offset_nor_a_size_costs_digits(gambol):
    result = gambol.solve(study({"random": 200}, {"y": "a", "far": "1e9 + a", "big": "1e170 * a"}))
    for suffix in ("sd", "sd_conf", "expected_conf"):
        got = [result[f"far_{suffix}"], result[f"big_{suffix}"] / 1e170]
        np.testing.assert_allclose(got, result[f"y_{suffix}"].item(), rtol=1e-5)


def test_a_quantile_without_an_interval_is_printed_to_the_spread(gambol):
    result = gambol.solve(study({"random": 50}, {"far": "1e9 + 2 * a"}))
    assert f" {result.far_quantiles[-1].item():.11g} +- ?" in gambol("report", "study.nc").out


@pytest.mark.parametrize("count", [2, 4, 12])
def test_the_interval_of_a_small_samples_spread_holds(gambol, count):
    """Each time turns the ranges another way, and so gives another standard normal sample."""
    variables = {f"x{j}": NORMAL for j in range(1, 41)}
    waves = " + ".join(f"x{j} * cos({j} * time + {j * j})" for j in range(1, 41))
    size = " + ".join(f"cos({j} * time + {j * j})^2" for j in range(1, 41))
    time = {"range": [0, 6.28], "count": 400}
    y = {"y": f"({waves}) / sqrt({size})"}
    result = gambol.solve(study({"random": count}, y, variables, time=time))
    assert (abs(result.y_sd - 1) <= result.y_sd_conf).mean() >= 0.93


def test_a_selection_still_has_a_report(gambol):
    result = gambol.solve(study({"random": 50}, {"y": "k * a * time"}, {"k": [1, 2]}, time=[1, 2]))
    result.sel(k=[2]).to_netcdf(gambol.folder / "part.nc")
    (row,) = json.loads(gambol("report", "part.nc", "--json").out)["statistics"]
    assert row["sd"] == result.y_sd[1, 1]
    result.isel(sample=slice(9)).to_netcdf(gambol.folder / "few.nc")
    assert "statistics" not in gambol("report", "few.nc").out


def test_the_same_bits_on_any_ranks_and_after_growing(gambol):
    f = functions.ishigami()
    gambol.solve(f.study({"sobol": 50}))
    gambol("run", gambol.write(f.study({"sobol": 128, "indices": True})), ranks=2)
    assert_same_bits(gambol.load(), gambol.solve(f.study({"sobol": 128, "indices": True})))


def test_statistics_and_indices_have_the_same_bits_after_a_kill(gambol):
    parameters = {"stiffness": {"log_range": [1e7, 1e8]}, "restitution": {"range": [0.5, 0.8]}}
    drop = {"model": "rigid", "parameters": {**parameters, "initial_gap": 0.1}}
    drop |= {"time": {"range": [0, 0.4], "count": 5}, "outputs": ["force_z_max", "position_z"]}
    drop["design"] = {"sobol": 256, "indices": True}
    process = gambol.start("run", gambol.write(drop), "--threads", 1)
    wait_until(lambda: gambol.journal_bytes() > 0)
    process.send_signal(signal.SIGKILL)
    process.communicate()
    gambol("gather", "study.nc")
    part = gambol.load()
    assert part.force_z_max_samples == (part.status != STATUS["pending"]).sum()
    gambol("run", "study.yaml", "--threads", 1, ranks=2)
    resumed = gambol.load()
    assert resumed.force_z_max_ST.notnull().all()
    assert_same_bits(resumed, gambol.solve(drop))


@pytest.mark.full
@pytest.mark.parametrize(("function", "mean"), [(functions.ishigami, 3.5), (functions.sobol_g, 1)])
def test_sobol_points_give_narrow_intervals_that_hold(gambol, function, mean):
    f, rows = function(), []
    truth = gambol.solve(f.study({"sobol": 2**18})).y_quantiles.values
    for seed in range(1, 201):
        gambol("run", gambol.write(f.study({"sobol": 1024}, seed)), "--fresh", "--threads", 1)
        rows += json.loads(gambol("report", "study.nc", "--json").out)["statistics"]
    expected, half, sd = (
        np.array([r[k] for r in rows]) for k in ("expected", "expected_conf", "sd")
    )
    value, conf = (
        np.array([[q[k] for q in r["quantiles"]] for r in rows]) for k in ("value", "conf")
    )
    coverage = [np.mean(abs(expected - mean) <= half), *np.mean(abs(value - truth) <= conf, axis=0)]
    gain = np.median(1.96 * sd / 32 / half)
    print(f"coverage {coverage}, {gain:.1f} times narrower")
    assert min(coverage) >= 0.93 and gain >= 3


@pytest.mark.full
@pytest.mark.skipif(SANITIZED, reason="for the release build")
def test_a_million_series_need_little_memory(gambol):
    time = {"range": [0, 1], "count": 101}
    large = study({"sobol": 10**6}, {"y": "a * time + b"}, time=time)
    gambol("run", gambol.write(large), launcher=WATCH_MEMORY)
    print(f"{peak_megabytes(gambol):.0f} MB")
    assert peak_megabytes(gambol) < 200
    with xr.open_dataset(gambol.folder / "study.nc") as result:
        np.testing.assert_allclose(result.y_sd, np.sqrt(result.time**2 + 1 / 12), rtol=1e-4)
        assert_like_numpy(result.isel(time=[100]), "y")


def test_missing_values_are_warned_of_in_rows_that_are_not_printed(gambol):
    """Only the last of the gaps is so wide that some balls do not land in time."""
    study = {
        "model": "rigid",
        "parameters": {
            "initial_gap": [*(0.001 * (1 + k / 100) for k in range(41)), 0.01],
            "gravity_z": {"range": [-15, -5]},
        },
        "time": 0.045,
        "outputs": ["impact_time_first"],
        "design": {"sobol": 4},
    }
    answer = json.loads(gambol("run", gambol.write(study), "--json").out)
    missing = [row["missing"] for row in answer["summary"]["statistics"]]
    assert not any(missing[:-1]) and missing[-1]
    assert "values_left_out" in [warning["code"] for warning in answer["warnings"]]
