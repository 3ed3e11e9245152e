"""What a network costs to run."""

import statistics
import time

import numpy as np
import onnx

from veinlock.inference import open_session
from veinlock_export.convert import Feed

TIMED_RUNS = 15


def multiply_adds(model: onnx.ModelProto) -> int:
    """In the convolutions and dense layers of a float network."""
    graph = onnx.shape_inference.infer_shapes(model, data_prop=True).graph
    shapes = {
        v.name: [d.dim_value for d in v.type.tensor_type.shape.dim]
        for v in (*graph.value_info, *graph.output)
    }
    shapes |= {tensor.name: list(tensor.dims) for tensor in graph.initializer}
    return sum(
        int(np.prod(shapes[node.output[0]]) * np.prod(shapes[node.input[1]][1:]))
        for node in graph.node
        if node.op_type in ("Conv", "Gemm")
    )


def milliseconds(model: onnx.ModelProto, feed: Feed) -> float:
    """The median time of one run on one core."""
    session = open_session(model.SerializeToString(), "the network")
    times = []
    for _ in range(TIMED_RUNS):
        start = time.perf_counter()
        session.run(None, feed)
        times.append(time.perf_counter() - start)
    return 1000 * statistics.median(times)
