"""read_vtk.py: prints as JSON what VTK's reader finds in a file. It runs in the
environment that holds VTK, which has no NumPy."""

import json
import sys

from vtkmodules.vtkCommonExecutionModel import vtkStreamingDemandDrivenPipeline as Pipeline
from vtkmodules.vtkIOHDF import vtkHDFReader


def arrays(data):
    found = (data.GetArray(i) for i in range(data.GetNumberOfArrays()))
    return {a.GetName(): [a.GetValue(i) for i in range(a.GetNumberOfValues())] for a in found}


def describe(data):
    if data.IsA("vtkPartitionedDataSet"):
        data = data.GetPartition(0)
    if data.IsA("vtkImageData"):
        shape = {"bounds": data.GetBounds(), "cells": data.GetNumberOfCells()}
        return shape | arrays(data.GetCellData())
    cells = (data.GetCell(i) for i in range(data.GetNumberOfVerts()))
    points = [data.GetPoint(cell.GetPointId(0)) for cell in cells]
    assert len(points) == data.GetNumberOfPoints() == data.GetNumberOfCells()
    return {"points": points} | arrays(data.GetPointData())


def read_step(reader, time):
    reader.Update() if time is None else reader.UpdateTimeStep(time)
    data = reader.GetOutputDataObject(0)
    if not data.IsA("vtkMultiBlockDataSet"):
        return describe(data)
    blocks = range(data.GetNumberOfBlocks())
    return {data.GetMetaData(i).Get(data.NAME()): describe(data.GetBlock(i)) for i in blocks}


def read(path):
    reader = vtkHDFReader()
    reader.SetFileName(path)
    reader.UpdateInformation()
    times = reader.GetOutputInformation(0).Get(Pipeline.TIME_STEPS()) or ()
    return {"times": times, "steps": [read_step(reader, time) for time in times or [None]]}


if __name__ == "__main__":
    json.dump(read(sys.argv[1]), sys.stdout)
