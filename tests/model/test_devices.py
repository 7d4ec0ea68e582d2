"""Choosing the device. There is no GPU here, so torch is made to raise its errors, in their real wording."""

import logging
import subprocess
import sys

import pytest
import torch

from cgtkg.assets.console import console, logging_to
from cgtkg.model import devices
from cgtkg.model.contract.splits import clinic, write_split
from cgtkg.model.devices import CPU, choose_device, serving_device
from cgtkg.model.job import cause_of
from cgtkg.schemas.errors import UserError, guarded, report_errors_in
from support.models import trained

BUSY = "CUDA error: CUDA-capable device(s) is/are busy or unavailable"
FAULTS = {
    "CUDA error: no kernel image is available for execution on the device": "V100 .* CUDA 12.6",
    "The NVIDIA driver on your system is too old (found version 12040).": "too old .* Update the driver",
    "Found no NVIDIA driver on your system.": "install the driver",
    "No CUDA GPUs are available": "CUDA_VISIBLE_DEVICES",
    BUSY: "busy: another program",
    "CUDA error: all CUDA-capable devices are busy or unavailable": "busy: another program",
}
OUT_OF_MEMORY = [
    "CUDA out of memory. Tried to allocate 2.00 GiB.",
    "CUDA error: out of memory",
    "CUDA error: CUBLAS_STATUS_ALLOC_FAILED when calling `cublasCreate(handle)`",
]


def raising(text):
    def fail(*_, **__):
        raise RuntimeError(f"{text}\nP0001")

    return fail


@pytest.fixture
def machine(tmp_path, monkeypatch):
    """Sets up a machine: whether its driver lists a card, and how CUDA fails, or None for a CPU build."""

    def set_up(error, *, has_card=True):
        if has_card:
            (tmp_path / "nvidia-smi").write_text("#!/bin/sh\necho 'GPU 0: Tesla V100 (UUID: GPU-0)'\n")
            (tmp_path / "nvidia-smi").chmod(0o700)
        monkeypatch.setenv("PATH", str(tmp_path))
        monkeypatch.setattr(torch.cuda, "device_count", lambda: 0)
        monkeypatch.setattr(torch.backends.cuda, "is_built", lambda: error is not None)
        monkeypatch.setattr(torch, "ones", raising(error))

    for remembering in (devices._has_gpu, devices._warn_once):
        remembering.cache_clear()
    yield set_up
    devices._has_gpu.cache_clear()


@pytest.mark.parametrize(
    ("error", "told"),
    [
        *FAULTS.items(),
        *((error, "too little free memory") for error in OUT_OF_MEMORY),
        (None, "for the CPU alone"),
        ("CUDA unknown error", "fails with 'CUDA unknown error'"),
    ],
)
def test_a_gpu_that_does_not_work_stops_cuda_and_is_passed_over_by_auto(machine, capsys, error, told):
    machine(error)
    with pytest.raises(UserError, match=told) as refusal:
        choose_device("cuda")
    with logging_to([console()]):
        assert [choose_device("auto"), choose_device("auto"), serving_device("cuda")] == [CPU] * 3
    (line,) = capsys.readouterr().err.splitlines()
    assert line.startswith("The GPU goes unused")
    obstacle = line.partition(". ")[2]
    assert str(refusal.value) == f"The device cuda cannot be used, but cpu can. {obstacle}"


@pytest.mark.parametrize(("device", "has_card"), [("auto", False), ("cpu", True)])
def test_nothing_is_said_where_there_is_no_gpu_or_none_is_wanted(machine, caplog, device, has_card):
    machine("Found no NVIDIA driver on your system.", has_card=has_card)
    with caplog.at_level(logging.INFO):
        assert choose_device(device) == CPU
    assert not caplog.records


def test_the_reason_is_given_in_the_studys_language(machine, caplog):
    machine(BUSY)
    guarded(lambda: (report_errors_in("zh"), choose_device("auto")))
    assert caplog.messages[0].startswith("未使用 GPU，改由 CPU 计算。GPU 正被另一个程序独占")


@pytest.mark.parametrize(("error", "told"), FAULTS.items())
def test_a_fault_that_shows_later_stops_every_run_and_is_named(error, told):
    with pytest.raises(UserError, match=told):
        cause_of(RuntimeError(error), "pathsum")
    with pytest.raises(UserError, match=told) as refusal:
        guarded(raising(error))
    assert "P0001" not in str(refusal.value)


@pytest.mark.parametrize("error", OUT_OF_MEMORY)
def test_too_little_memory_fails_one_run_and_is_named_when_serving(error):
    assert "the GPU has too little free memory" in cause_of(RuntimeError(error), "pathsum")
    with pytest.raises(UserError, match="The GPU has too little free memory"):
        guarded(raising(error))


def test_the_cpu_trains_beside_a_busy_gpu(tmp_path, monkeypatch):
    monkeypatch.setattr(torch.accelerator, "current_accelerator", lambda **_: torch.device("cuda"))
    monkeypatch.setattr(torch.accelerator, "current_stream", raising(BUSY))
    with pytest.raises(RuntimeError, match="busy"):
        torch.optim.Adam([torch.zeros(1)]).step()
    model, _ = trained("distmult", write_split(tmp_path, clinic(10)))
    assert all(weights.grad is not None for weights in model.parameters())


def test_on_macos_lightgbm_starts_no_thread():
    script = """
import platform, numpy, psutil, lightgbm
from cgtkg.model.baselines.trees import _lightgbm
rows = numpy.random.default_rng(0).random((2000, 5))
for system in ("Darwin", "Linux"):
    platform.system = lambda: system
    lightgbm.basic._LIB.LGBM_SetMaxThreads(-1)
    before, settings = psutil.Process().num_threads(), dict(num_threads=3, verbosity=-1)
    booster = _lightgbm().train(settings, lightgbm.Dataset(rows, rows[:, 0]), 3)
    lightgbm.Booster(model_str=booster.model_to_string()).predict(rows, num_threads=3)
    print(psutil.Process().num_threads() > before)
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).split() == ["False", "True"]
