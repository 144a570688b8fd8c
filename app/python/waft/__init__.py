"""waft: simulates fields that react, diffuse and move with the wind, and the agents among them.

    with waft.load("canopy.ini", {"field.scent.decay": 0.1}, output=None) as model:
        model.step(100)
        print(model.array("scent").max())

docs/python.md is the guide.
"""

from . import networks
from ._arrays import DeviceArray
from ._errors import Error, InputError, RunError, ScenarioWarning, Stopped
from ._library import lib as _lib
from ._maps import Maps
from ._model import Grid, Model, Picture, Reply, load, loads
from ._parameters import Parameters

__all__ = [
    "DeviceArray",
    "Error",
    "Grid",
    "InputError",
    "Maps",
    "Model",
    "Parameters",
    "Picture",
    "Reply",
    "RunError",
    "ScenarioWarning",
    "Stopped",
    "load",
    "loads",
    "networks",
]
__version__: str = _lib.waft_version().decode()
