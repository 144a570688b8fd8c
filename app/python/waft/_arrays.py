"""_arrays.py: zero-copy views of the model's memory, which keep that memory allocated."""

import ctypes
import weakref
from typing import Any

import numpy

from ._handle import Handle
from ._library import encode, lib

_TYPES = ["=f4", "=f8", "=i8"]  # by WaftType
_DLPACK_CUDA = 2

_open_capsule = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


class BorrowedArray:
    """A WaftArray. NumPy makes it the base of its arrays, so it outlives every slice of them."""

    def __init__(self, handle: Handle, name: str, cells: tuple[int, ...], writable: bool) -> None:
        array = ctypes.c_void_p()
        handle.call(lib.waft_borrow, encode(name), writable, ctypes.byref(array))
        # Do not release it at exit, when other handlers may still read it.
        weakref.finalize(self, lib.waft_array_release, array).atexit = False
        is_column = "." in name and name not in handle.names(lib.waft_map_name)
        self.device: int = lib.waft_array_device(array)
        self.__array_interface__: dict[str, Any] = {
            "version": 3,
            "shape": (lib.waft_array_count(array),) if is_column else cells[::-1],
            "typestr": numpy.dtype(_TYPES[lib.waft_array_type(array)]).str,
            # GPU libraries have no read-only arrays, and refuse data that is marked read-only.
            "data": (lib.waft_array_data(array), not writable and self.device < 0),
        }


class DeviceArray:
    """Memory on a GPU, for the `from_dlpack` of PyTorch, CuPy or JAX.

    It is ready on every stream, since the model's work was complete when it was borrowed.
    """

    def __init__(self, borrowed: BorrowedArray) -> None:
        self._borrowed = borrowed
        self.shape: tuple[int, ...] = borrowed.__array_interface__["shape"]
        self.dtype = numpy.dtype(borrowed.__array_interface__["typestr"])

    @property
    def __cuda_array_interface__(self) -> dict[str, Any]:
        interface = self._borrowed.__array_interface__ | {"strides": None, "stream": None}
        return interface if all(self.shape) else interface | {"data": (0, False)}

    def __dlpack_device__(self) -> tuple[int, int]:
        return _DLPACK_CUDA, self._borrowed.device

    def __dlpack__(
        self,
        *,
        stream: Any = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> Any:
        if copy or dl_device not in (None, self.__dlpack_device__()):
            raise BufferError("waft only lends this memory where it is; copy the tensor instead")
        # NumPy builds the capsule, and a deleter that is safe on any thread, without reading the
        # memory. Only the device needs patching; it follows the data pointer in a DLTensor.
        capsule = numpy.asarray(self._borrowed).__dlpack__()
        device = _open_capsule(capsule, b"dltensor") + ctypes.sizeof(ctypes.c_void_p)
        (ctypes.c_int32 * 2).from_address(device)[:] = [*self.__dlpack_device__()]
        return capsule

    def __array__(self, dtype: object = None, copy: object = None) -> Any:
        raise TypeError("this array is on a GPU; use from_dlpack, or Model.state for a copy")

    def __repr__(self) -> str:
        return f"<waft.DeviceArray {self.shape} of {self.dtype} on cuda:{self._borrowed.device}>"


class ArrayBorrower:
    """Borrows a model's arrays. A step may move them, so `expire` makes the NumPy views read-only:
    a write that could be lost then raises."""

    def __init__(self, handle: Handle) -> None:
        self._handle = handle
        self._writable: list[weakref.ref[Any]] = []

    def borrow(self, name: str, cells: tuple[int, ...], writable: bool) -> Any:
        borrowed = BorrowedArray(self._handle, name, cells, writable)
        if borrowed.device >= 0:
            return DeviceArray(borrowed)
        array = numpy.asarray(borrowed)
        if writable:
            self._writable.append(weakref.ref(array))
        return array

    def expire(self) -> None:
        expired, self._writable = self._writable, []
        for reference in expired:
            if (array := reference()) is not None:
                array.flags.writeable = False
