"""Vector operations on 64 neighbouring entries of table rows, for kernels.

Numba's own vectoriser has no saturating sums and cannot return a comparison as a bit mask. These are written in LLVM's
portable vector types, so they compile for any processor. Rows must be contiguous and padded to a multiple of `LANES`.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.cpython.unsafe.numbers import trailing_zeros

LANES = 64
NEVER = 65535  # where sums of 16-bit times saturate

# Kernels call an intrinsic without its first argument, which type checkers cannot know.
intrinsic: Callable[[Any], Any] = extending.intrinsic
lowest_bit: Any = trailing_zeros


def padded(count: int) -> int:
    return -(-count // LANES) * LANES


def _on_two_rows(emit: Any, first: Any, second: Any, *scalars: Any) -> Any:
    """The signature and code of an operation on (row, row, first lane, ...)."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        vectors = []
        for kind, value in zip(signature.args[:2], args[:2], strict=True):
            entry = builder.gep(context.make_array(kind)(context, builder, value).data, [args[2]])
            vector = ir.VectorType(context.get_data_type(kind.dtype), LANES)
            vectors.append(builder.load(builder.bitcast(entry, vector.as_pointer()), align=1))
        return emit(builder, *vectors, *args[3:])

    return types.int64(first, second, types.intp, *scalars), generate


def _call(builder: Any, name: str, result: Any, *vectors: Any) -> Any:
    kind = ir.FunctionType(result, [vector.type for vector in vectors])
    full_name = f"llvm.{name}.v{LANES}i{vectors[0].type.element.width}"
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, full_name), vectors)


def _least(builder: Any, vector: Any) -> Any:
    return builder.zext(_call(builder, "vector.reduce.umin", vector.type.element, vector), ir.IntType(64))


def _plus(builder: Any, vector: Any, scalar: Any) -> Any:
    first_lane = builder.insert_element(vector.type(None), scalar, ir.IntType(32)(0))
    every_lane = builder.shuffle_vector(first_lane, first_lane, ir.VectorType(ir.IntType(32), LANES)(None))
    return _call(builder, "uadd.sat", vector.type, vector, every_lane)


@intrinsic
def least_sum(_: Any, first: Any, second: Any, start: Any) -> Any:
    """min(first + second), of uint16."""
    return _on_two_rows(lambda builder, a, b: _least(builder, _call(builder, "uadd.sat", a.type, a, b)), first, second)


@intrinsic
def least_gap(_: Any, first: Any, second: Any, start: Any) -> Any:
    """min(abs(first - second)), of int32."""

    def emit(builder: Any, a: Any, b: Any) -> Any:
        return _least(builder, _call(builder, "umin", a.type, builder.sub(a, b), builder.sub(b, a)))

    return _on_two_rows(emit, first, second)


@intrinsic
def sums_below(_: Any, first: Any, second: Any, start: Any, extra: Any) -> Any:
    """The bit mask of first + extra < second, of uint16."""

    def emit(builder: Any, a: Any, b: Any, scalar: Any) -> Any:
        return builder.bitcast(builder.icmp_unsigned("<", _plus(builder, a, scalar), b), ir.IntType(LANES))

    return _on_two_rows(emit, first, second, types.uint16)


@intrinsic
def sums_equal(_: Any, first: Any, second: Any, start: Any, extra: Any) -> Any:
    """The bit mask of first + extra == second < NEVER, of uint16."""

    def emit(builder: Any, a: Any, b: Any, scalar: Any) -> Any:
        finite = builder.icmp_unsigned("!=", b, b.type([NEVER] * LANES))
        equal = builder.icmp_unsigned("==", _plus(builder, a, scalar), b)
        return builder.bitcast(builder.and_(equal, finite), ir.IntType(LANES))

    return _on_two_rows(emit, first, second, types.uint16)
