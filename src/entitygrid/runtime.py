"""The one place that imports onnxruntime, so that its telemetry is always off."""

import os
from pathlib import Path
from typing import Any


def open_network(source: Path | bytes) -> Any:
    """Open an ONNX network for inference on one core."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read once, on import
    import onnxruntime

    onnxruntime.disable_telemetry_events()  # in case the host program imported it first
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.inter_op_num_threads = 1
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    options.enable_mem_pattern = False  # a plan is kept per input shape, and ours seldom repeat
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(source, options, providers=["CPUExecutionProvider"])
