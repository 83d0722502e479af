"""A ball of 1 kg hits a Hunt-Crossley contact, with the force k d^1.5 (1 + 1.5 damping d')."""

STEPS = 2000  # In the time that the ball takes to cover its greatest depth.


def impact(speed: float, damping: float, stiffness: float = 1e8) -> dict[str, object]:
    def force(depth: float, velocity: float) -> float:
        return float(stiffness * max(depth, 0) ** 1.5 * (1 + 1.5 * damping * velocity))

    h = (1.25 * speed**2 / stiffness) ** 0.4 / speed / STEPS
    depth, velocity, times, forces = 0.0, speed, [0.0], [0.0]
    while depth >= 0:  # The midpoint rule.
        half_velocity = velocity - h / 2 * force(depth, velocity)
        half_force = force(depth + h / 2 * velocity, half_velocity)
        depth, velocity = depth + h * half_velocity, velocity - h * half_force
        times.append(times[-1] + h)
        forces.append(force(depth, velocity))
    # A series must reach the study's last time, and the ball is now in flight.
    return {"restitution": -velocity / speed, "time": [*times, 1.0], "force": [*forces, 0.0]}
