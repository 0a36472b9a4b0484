"""The fast path: 8-bit towers in ONNX Runtime, trusted only after a check on this machine."""

import contextlib
import logging
import shutil
import tempfile
import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from filelock import FileLock

from clip_lab.errors import Stopped, first_line
from clip_lab.files import cache_dir
from clip_lab.model.builder import run_builder
from clip_lab.model.encoder import Encoder
from clip_lab.model.hardware import usable_cores
from clip_lab.model.protocol import Query

if TYPE_CHECKING:
    from clip_lab.model.towers import Side

log = logging.getLogger(__name__)

VERSION = 2  # of the files that quantise.py builds
EXACT = f"picture-float32-v{VERSION}.onnx"  # the same arithmetic as PyTorch's, and a sixth quicker
MEAN_COSINE, WORST_COSINE = 0.995, 0.98
# Fastest first; quantise.py says what each means. Which one passes depends on the checkpoint,
# and on the processor: without VNNI, sums of 8-bit products can overflow.
PLANS = ("all", "all-7bit", "mixed", "mixed-7bit")
# A few photos round far worse than most: the largest error in five million margins is 14 σ.
_DEVIATIONS = 16


@dataclass(frozen=True)
class Sample:
    """Inputs for one tower. Those that set the scales are not those that check the result."""

    calibration: Sequence[Query]
    check: Sequence[Query]
    exact: np.ndarray  # the float32 vectors of `check`


@dataclass(frozen=True)
class Check:
    plan: str
    mean: float
    worst: float

    @property
    def passed(self) -> bool:
        return self.mean >= MEAN_COSINE and self.worst >= WORST_COSINE


@dataclass(frozen=True, eq=False)
class FastPath:
    sessions: Mapping["Side", Any]  # on all cores
    checks: Mapping["Side", Check]
    doubt: float  # two labels whose cosines are closer than this need the exact path
    # On half of the cores, since two passes that share threads wait for each other. Texts gain
    # too little to pay for a second copy of their weights.
    crowd_session: Any
    exact_session: Any
    _one_at_a_time: threading.Lock = field(default_factory=threading.Lock)

    def run_exactly(self, pixels: np.ndarray) -> list[np.ndarray]:
        with self._one_at_a_time:
            return self.exact_session.run(None, {"inputs": pixels})

    def run(self, side: "Side", inputs: np.ndarray, in_a_crowd: bool) -> list[np.ndarray]:
        """The vectors and, for pictures, the tokens."""
        session = self.crowd_session if in_a_crowd and side == "picture" else self.sessions[side]
        return session.run(None, {"inputs": inputs})


def prepare_fast_path(encoder: Encoder, samples: Mapping["Side", Sample]) -> FastPath | None:
    """Build (once) and check (each start) both towers. None means the exact path serves."""
    if encoder.towers.device != "cpu":
        return None
    sessions, checks, vectors = {}, {}, {}
    try:
        _remove_abandoned_scratch()
        for side, sample in samples.items():
            for plan in PLANS:
                session = _session(_built(encoder, side, plan, sample), usable_cores())
                made = np.concatenate(
                    [session.run(None, {"inputs": encoder.inputs([q])})[0] for q in sample.check]
                )
                cosines = (made * sample.exact).sum(axis=1)
                check = Check(plan, float(cosines.mean()), float(cosines.min()))
                log.info("Fast %s tower: %s", side, check)
                if check.passed:
                    sessions[side], checks[side], vectors[side] = session, check, made
                    break
            else:
                log.warning("No 8-bit %s tower is close enough; the exact path serves.", side)
                return None
        pictures = samples["picture"]
        passed = _built(encoder, "picture", checks["picture"].plan, pictures)
        half = usable_cores() // 2
        crowd_session = _session(passed, half) if half else sessions["picture"]
        exact_session = _session(passed.with_name(EXACT), usable_cores())
        (vector,), _ = exact_session.run(None, {"inputs": encoder.inputs(pictures.check[:1])})
        np.testing.assert_allclose(vector, pictures.exact[0], atol=1e-4)
    except Stopped:
        raise
    except Exception as error:  # whatever went wrong, the exact path still works
        log.warning("No fast path (%s); the exact path serves.", first_line(error))
        return None
    errors = (vectors["picture"] - samples["picture"].exact) @ samples["text"].exact.T
    # A margin is the difference of two cosines, so its error is √2 times theirs.
    doubt = float(_DEVIATIONS * np.sqrt(2 * errors.var(axis=1).mean()))
    return FastPath(sessions, checks, doubt, crowd_session, exact_session)


def _home() -> Path:
    return cache_dir() / "fast-v1"


def _remove_abandoned_scratch() -> None:
    """What killed builds left, of any model. A living build holds its folder's lock."""
    for scratch in list(_home().glob("*/tmp*")):
        with contextlib.suppress(OSError), FileLock(scratch.parent / "lock", timeout=0):
            shutil.rmtree(scratch)


def _built(encoder: Encoder, side: "Side", plan: str, sample: Sample) -> Path:
    """Quantising takes twice the model's memory, so it runs in a process that then ends."""
    folder = _home() / f"{encoder.checkpoint.id}-{version('onnxruntime')}"
    path = folder / f"{side}-{plan}-v{VERSION}.onnx"
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / "lock"):
        wanted = [path, path.with_name(EXACT)] if side == "picture" else [path]
        if not all(each.exists() for each in wanted):
            for outdated in set(folder.glob("*.onnx")) - set(folder.glob(f"*-v{VERSION}.onnx")):
                outdated.unlink()
            with tempfile.TemporaryDirectory(prefix="tmp", dir=folder) as scratch:
                inputs, result = Path(scratch) / "inputs.npy", Path(scratch) / path.name
                np.save(inputs, encoder.inputs(sample.calibration))
                arguments = [str(encoder.checkpoint.folder), side, plan, str(inputs), str(result)]
                run_builder(Path(scratch), arguments)
                for each in wanted:
                    result.with_name(each.name).replace(each)
    return path


def _session(path: Path, threads: int) -> Any:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 3
    # A thread that spins while it waits takes a core from the web server, and from its own twin.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    try:
        return onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])
    except Exception:
        path.unlink()  # damaged: the next start builds it again
        raise
