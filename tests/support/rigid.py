"""Studies of the rigid model."""

import numpy as np

G = 9.81
WEIGHTLESS = {"gravity": [0, 0, 0]}
# Each of these settles on its support within milliseconds.
LAWS = {
    "impulse": {"law": "impulse"},
    "smooth": {"stiffness": 1e9, "damping": 3e4, "static_speed": 1e-5},
    "stick": {"stiffness": 1e9, "damping": 3e4, "friction_law": "stick"},
}


def solve(gambol, parameters, time, outputs, *arguments, more=None, **options):
    study = {"model": "rigid", "parameters": parameters, "time": time, "outputs": outputs}
    return gambol.solve({**study, **(more or {})}, *arguments, **options)


def solve_scene(gambol, parameters, bodies, obstacles, time, outputs, *arguments, **more):
    scene = {"scene": {"bodies": bodies, "obstacles": obstacles}}
    return solve(gambol, parameters, time, outputs, *arguments, more=scene | more)


def walls(half_width):
    """A floor, and four walls round the z axis."""
    sides = {"left": (0, 1), "right": (0, -1), "front": (1, 1), "back": (1, -1)}
    normals = {name: sign * np.eye(3)[axis] for name, (axis, sign) in sides.items()}
    planes = {
        name: {"center": list(-half_width * n), "normal": list(n)} for name, n in normals.items()
    }
    return {"floor": {}} | planes


def friction(static, dynamic=None):
    return {"static_friction": static, "dynamic_friction": static if dynamic is None else dynamic}


def slope(degrees):
    """Falling towards +x."""
    return {"gravity": [G * np.sin(np.radians(degrees)), 0, -G * np.cos(np.radians(degrees))]}


def vector(result, name, suffix=""):
    return np.stack([result[f"{name}_{axis}{suffix}"].values for axis in "xyz"], axis=-1)


def obj_text(vertices, faces):
    points = "".join("v {!r} {!r} {!r}\n".format(*map(float, v)) for v in vertices)
    return points + "".join("f " + " ".join(str(i + 1) for i in face) + "\n" for face in faces)


def sheet(cells, side):
    """A square of the plane z = 0 about the origin, as vertices and quadrilaterals."""
    line = np.linspace(-side / 2, side / 2, cells + 1)
    first = [i * (cells + 1) + j for i in range(cells) for j in range(cells)]
    quads = [(v, v + cells + 1, v + cells + 2, v + 1) for v in first]
    return np.array([(x, y, 0) for x in line for y in line]), quads


def lathe(profile, angles):
    """The triangles of a line of (radius, z) that is turned about z, by angles or their number."""
    angles = 2 * np.pi * np.arange(angles) / angles if np.isscalar(angles) else angles
    n = len(angles)
    vertices = [(r * np.sin(a), r * np.cos(a), z) for r, z in profile for a in angles]
    edges = [(k + i, k + (i + 1) % n) for k in range(0, len(vertices) - n, n) for i in range(n)]
    return np.array(vertices), [t for a, b in edges for t in ((a, a + n, b + n), (a, b + n, b))]
