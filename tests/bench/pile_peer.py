"""Drops spheres into a box in MuJoCo, on one thread. Run by a Python that has mujoco and numpy:

    pile_peer.py SCENE.json

SCENE.json holds the centres, the radius, the half width of the box, the friction, the duration,
the time step and the solver. The script prints what it measured as JSON.
"""

import json
import sys
import time

import mujoco
import numpy as np


def describe(scene):
    """The contacts are as stiff as the step allows, and the cone of friction is Coulomb's."""
    half, step = scene["half_width"], scene["step"]
    walls = [(0, 0, 1), (1, 0, 0), (-1, 0, 0), (0, 1, 0), (0, -1, 0)]
    planes = "".join(
        f'<geom type="plane" size="0 0 1" pos="{-half * x} {-half * y} 0" zaxis="{x} {y} {z}"/>'
        for x, y, z in walls
    )
    balls = "".join(
        f'<body pos="{x} {y} {z}"><freejoint/><geom size="{scene["radius"]}"/></body>'
        for x, y, z in scene["centres"]
    )
    return f"""<mujoco><size memory="1G"/>
        <option timestep="{step}" solver="{scene["solver"]}" cone="elliptic" jacobian="sparse"/>
        <default><geom friction="{scene["friction"]} 0 0" solref="{2 * step} 1"/></default>
        <worldbody>{planes}{balls}</worldbody></mujoco>"""


def main():
    with open(sys.argv[1]) as file:
        scene = json.load(file)
    model = mujoco.MjModel.from_xml_string(describe(scene))
    data = mujoco.MjData(model)
    seconds = overlap = 0
    for _ in range(round(scene["duration"] / scene["step"])):
        start = time.process_time()
        mujoco.mj_step(model, data)
        seconds += time.process_time() - start
        overlap = max(overlap, -np.min(data.contact.dist, initial=0))
    found = {"seconds": seconds, "overlap": overlap, "height": data.qpos[2::7].mean()}
    print(json.dumps(found | {"version": mujoco.__version__}))


if __name__ == "__main__":
    main()
