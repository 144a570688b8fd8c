"""fit_diffusion.py: finds the diffusion constant with which a model best matches measurements.

A drop of dye spreads in a gel, and is measured along a line at three times. The measurements are
made up here, from the exact solution for D = 0.37 and some noise. Put your own in their place.
"""

from typing import TypeAlias

import numpy
import scipy.optimize
import waft
from numpy.typing import NDArray

Numbers: TypeAlias = NDArray[numpy.float64]

SCENARIO = """
[run]
dt = 0.01
duration = 4
precision = double   ; the fit takes small differences between runs

[parameters]
D = 1

[grid]
cells = 200
size = 30
origin = -15

[field.dye]
initial = exp(-x^2 / 2)
diffusion = D
"""
TIMES, PLACES, DT = [1, 2, 4], numpy.linspace(-5, 5, 21), 0.01


def measure() -> Numbers:
    variance = 1 + 2 * 0.37 * numpy.array(TIMES)[:, None]
    exact = numpy.exp(-(PLACES**2) / (2 * variance)) / numpy.sqrt(variance)
    return numpy.asarray(numpy.random.default_rng(1).normal(exact, 0.005))


def simulate(model: waft.Model, diffusion: float) -> Numbers:
    model.reset(D=diffusion)  # keeps the back end and the compiled kernels
    profiles = []
    for time in TIMES:
        model.step(round(time / DT) - model.steps_done)
        profiles.append(model.state().dye.interp(x=PLACES))
    return numpy.array(profiles)


def main() -> None:
    data = measure()
    with waft.loads(SCENARIO, output=None) as model:
        fit = scipy.optimize.least_squares(
            lambda guess: (simulate(model, guess[0]) - data).ravel(), [1.0], bounds=(0, numpy.inf)
        )
    error = numpy.sqrt(2 * fit.cost / (data.size - 1) / (fit.jac**2).sum())
    print(f"D = {fit.x[0]:.4f} +- {error:.4f}")


if __name__ == "__main__":
    main()
