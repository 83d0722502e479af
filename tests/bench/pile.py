"""Spheres that settle in a box: beside MuJoCo, and the growth of the cost with their number."""

import json
import subprocess
from pathlib import Path

import numpy as np

from bench import peers
from bench.timing import run_fresh

RADIUS, FRICTION, LAYERS = 0.02, 0.3, 8
PITCH, DROP = 2.2 * RADIUS, 0.05  # m, between the spheres at the start, and under the lowest
LAWS = ("power", "impulse")
PEER_STEPS = (2e-3, 1e-3, 5e-4, 2.5e-4)  # s. MuJoCo's overlaps are in proportion to its step.


def half_width(side):
    return side * PITCH / 2 + 0.015


def settle(gambol, side, law, duration, rounds):
    """The least CPU seconds of a run of side x side x LAYERS spheres, and its result."""
    half = half_width(side)
    obstacles = {"floor": {}}
    for k, (x, y) in enumerate([(1, 0), (-1, 0), (0, 1), (0, -1)]):
        obstacles[f"wall{k}"] = {"center": [-half * x, -half * y, 0], "normal": [x, y, 0]}
    balls = {"count": LAYERS * side**2, "lattice_x": side, "lattice_y": side, "initial_gap": DROP}
    study = {
        "model": "rigid",
        "parameters": {
            "law": law,
            "radius": RADIUS,
            "restitution": 0.5,
            "dynamic_friction": FRICTION,
        },
        "scene": {"bodies": {"balls": balls}, "obstacles": obstacles},
        "time": duration,
        "outputs": ["position_z_final", "penetration_max"],
        "solver": {"verify": 0},
    }
    seconds = min(run_fresh(gambol, study, "--threads", 1)[1] for _ in range(rounds))
    return seconds, gambol.load()


def in_mujoco(python, folder, side, duration, step, solver):
    """The lattice is gambol's, with a scatter of the same size."""
    line = PITCH * (np.arange(side) - (side - 1) / 2)
    heights = DROP + RADIUS + PITCH * np.arange(LAYERS)
    centres = np.array([(x, y, z) for z in heights for y in line for x in line])
    centres[:, :2] += 0.09 * RADIUS * np.random.default_rng(1).uniform(-1, 1, (len(centres), 2))
    scene = {"centres": centres.tolist(), "radius": RADIUS, "half_width": half_width(side)}
    scene |= {"friction": FRICTION, "duration": duration, "step": step, "solver": solver}
    (folder / "scene.json").write_text(json.dumps(scene))
    command = [python, Path(__file__).with_name("pile_peer.py"), folder / "scene.json"]
    return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)


def mujoco(gambol):
    """200 spheres for 1 s. MuJoCo's step is halved until its overlap is as small as gambol's."""
    ours = {law: settle(gambol, 5, law, 1, rounds=3) for law in LAWS}
    for law, (seconds, result) in ours.items():
        print(
            f"{law}: {seconds:.2f} s, overlap {1e3 * float(result.penetration_max):.3f} mm, "
            f"mean height {float(result.position_z_final):.4f} m"
        )
    python = peers.python_with_mujoco()
    for step in PEER_STEPS if python else ():
        peer = in_mujoco(python, gambol.folder, 5, 1, step, "CG")
        ratios = ", ".join(f"{peer['seconds'] / ours[law][0]:.1f}x {law}" for law in LAWS)
        print(
            f"MuJoCo {peer['version']}, step {step:g} s: {peer['seconds']:.2f} s ({ratios}), "
            f"overlap {1e3 * peer['overlap']:.3f} mm, mean height {peer['height']:.4f} m"
        )
        if peer["overlap"] <= max(float(result.penetration_max) for _, result in ours.values()):
            break


def growth(gambol):
    """The piles are equally high, and differ in width."""
    for law in LAWS:
        costs = {}
        for side in (3, 5, 16):
            seconds, result = settle(gambol, side, law, 0.5, rounds=1 if side > 5 else 3)
            idle = settle(gambol, side, law, 1e-9, rounds=1)[0]
            costs[LAYERS * side**2] = (seconds - idle) / float(result.steps) / (LAYERS * side**2)
        each = ", ".join(f"{count}: {1e9 * cost:.0f} ns" for count, cost in costs.items())
        print(
            f"{law}, for each sphere and step: {each}; from 200 on {costs[2048] / costs[200]:.2f}x"
        )


BENCHMARKS = {f.__name__: f for f in (mujoco, growth)}
