#!/usr/bin/env python3
"""prairie_grass_reference.py: prints the figures that scenarios/prairie-grass.ini must give.

It solves u dc/dx = d/dz (K dc/dz) by its modes, which is exact in x, on 1,500 levels up to 3 km.
The wind is the numerical integral of its gradient, so this also checks the scenario's psi_m.
"""

import numpy as np
from scipy.integrate import cumulative_trapezoid
from scipy.linalg import eigh_tridiagonal

KARMAN, ROUGHNESS, SOURCE, SAMPLER = 0.4, 0.006, 0.46, 1.5
ARCS = 50, 100, 200, 400, 800


def integrals(rate: float, friction: float, obukhov: float) -> list[float]:
    """The crosswind integral on each arc, in the units of `rate` times s/m2."""
    points = np.geomspace(1, 3001, 3001) - 1  # faces and centres alternate
    zeta = points / obukhov
    phi_m = 1 + 5 * zeta if obukhov > 0 else (1 - 16 * zeta) ** -0.25
    phi_h = phi_m if obukhov > 0 else phi_m**2
    wind = friction / KARMAN * cumulative_trapezoid(phi_m, np.log(points + ROUGHNESS), initial=0)
    z = points[1::2]
    flow = wind[1::2] * np.diff(points[::2])
    conductance = (KARMAN * friction * points / phi_h)[2:-1:2] / np.diff(z)
    loss = np.append(conductance, 0) + np.append(0, conductance)
    decay, modes = eigh_tridiagonal(loss / flow, -conductance / np.sqrt(flow[1:] * flow[:-1]))
    shapes = modes.T / np.sqrt(flow)
    weights = np.array([np.interp(SOURCE, z, s) * np.interp(SAMPLER, z, s) for s in shapes])
    return [rate * float(weights @ np.exp(-decay * x)) for x in ARCS]


if __name__ == "__main__":
    for length in 10, -10:
        print(f"L = {length} m:", *(f"{value:.1f}" for value in integrals(50900, 0.43, length)))
