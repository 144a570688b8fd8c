"""recipe_files.py: small files, laid out as their producers do, for the recipes of inputs.md."""

from pathlib import Path

import pytest

LONGITUDES, LATITUDES = [8.0, 10.0], [59.0, 61.0]


def write_netcdf(path, sizes, **variables):
    """Each variable is (dimensions, values, attributes)."""
    with pytest.importorskip("netCDF4").Dataset(path, "w") as file:
        for name, size in sizes.items():
            file.createDimension(name, size)
        for name, (dimensions, values, attributes) in variables.items():
            variable = file.createVariable(
                name, "S1" if name == "Times" else "f8", dimensions.split()
            )
            variable.setncatts(attributes)
            variable[:] = values


def write_era5():
    wind = ("valid_time latitude longitude", 1, {"units": "m s**-1"})
    write_netcdf(
        "era5_2020-03.nc",
        {"valid_time": 2, "latitude": 2, "longitude": 2},
        valid_time=("valid_time", [0, 24], {"units": "hours since 2020-03-01"}),
        latitude=("latitude", LATITUDES[::-1], {}),
        longitude=("longitude", LONGITUDES, {}),
        u10=wind,
        v10=wind,
    )


def write_wrf():
    sizes = {"Time": 2, "DateStrLen": 19}
    for name in ("west_east", "south_north", "bottom_top"):
        sizes |= {name: 2, f"{name}_stag": 3}
    plane, speed = "south_north west_east", {"units": "m s-1"}
    write_netcdf(
        "wrfout_d01_2020-03-01_00:00:00",
        sizes,
        Times=("Time DateStrLen", [list(f"2020-03-0{day}_00:00:00") for day in (1, 2)], {}),
        XLONG=(f"Time {plane}", [[LONGITUDES] * 2] * 2, {}),
        XLAT=(f"Time {plane}", [[[lat] * 2 for lat in LATITUDES]] * 2, {}),
        PH=(f"Time bottom_top_stag {plane}", 0, {}),
        PHB=(f"Time bottom_top_stag {plane}", [[[[g] * 2] * 2 for g in (3e3, 8e3, 2e4)]] * 2, {}),
        U=("Time bottom_top south_north west_east_stag", 1, speed),
        V=("Time bottom_top south_north_stag west_east", 1, speed),
        W=(f"Time bottom_top_stag {plane}", 0, speed),
    )


def write_roms():
    speed = {"units": "meter second-1"}
    write_netcdf(
        "ocean_his.nc",
        {"ocean_time": 2, "s_rho": 2, "eta_rho": 3, "xi_rho": 3, "eta_v": 2, "xi_u": 2},
        ocean_time=("ocean_time", [0, 86400], {"units": "seconds since 2020-03-01"}),
        s_rho=("s_rho", [-0.5, -0.025], {}),
        lon_rho=("eta_rho xi_rho", [[8, 9, 10]] * 3, {}),
        lat_rho=("eta_rho xi_rho", [[lat] * 3 for lat in (59, 60, 61)], {}),
        u=("ocean_time s_rho eta_rho xi_u", 0.1, speed),
        v=("ocean_time s_rho eta_v xi_rho", 0.1, speed),
    )


def write_elevation():
    """GeoTIFF's tags for the pixels' size, a corner, and EPSG:4326."""
    tags = {
        33550: (1.0, 1.0, 0.0),
        33922: (0.0, 0.0, 0.0, 8.0, 61.0, 0.0),
        34735: (1, 1, 0, 2, 1024, 0, 1, 2, 2048, 0, 1, 4326),
    }
    pytest.importorskip("PIL.Image").new("F", (2, 2), 200).save("elevation.tif", tiffinfo=tags)


def write_all():
    write_era5()
    write_wrf()
    write_roms()
    write_elevation()
    Path("mast.dat").write_text(
        '"TOA5","Mast","CR1000","1","OS","CPU:m.CR1","1","Hour"\n"TIMESTAMP","RECORD","WS","WD"\n'
        '"TS","RN","km/h","degrees"\n"","","Avg","WVc"\n"2020-03-01 06:00:00",0,18,350\n'
        '"2020-03-01 06:30:00",1,-9999,-9999\n"2020-03-01 07:00:00",2,18,10\n'
    )
