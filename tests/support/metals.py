"""A steel with Voce's and Armstrong and Frederick's hardening, and its loops in closed form."""

import numpy as np
from scipy.optimize import brentq

STEEL = {
    "young_modulus": 200e9,
    "yield_stress": 280e6,
    "saturation_stress": 120e6,
    "saturation_rate": 12,
    "kinematic_hardening": 60e9,
    "kinematic_recovery": 300,
}


def loop_stress(strains, steel=STEEL):
    """The stress of a bar that goes straight from each strain to the next."""
    E, first_yield, Q, b, C, gamma = (steel[key] for key in STEEL)
    plastic = p = back = 0
    stresses = []

    def back_after(gain, sign):
        return sign * C / gamma + (back - sign * C / gamma) * np.exp(-gamma * gain)

    def overstress(gain, sign, trial):
        radius = first_yield - Q * np.expm1(-b * (p + gain))
        return sign * (trial - back_after(gain, sign)) - E * gain - radius

    for strain in strains:
        trial = E * (strain - plastic)
        sign = np.sign(trial - back)
        if overstress(0, sign, trial) > 0:
            gain = brentq(overstress, 0, 10, (sign, trial), xtol=1e-17)
            plastic, p, back = plastic + sign * gain, p + gain, back_after(gain, sign)
        stresses.append(E * (strain - plastic))
    return np.array(stresses)
