"""How the simulator runs waves and groups together: races, deadlocks, threads and progress."""

import os
import pty
import re
import select
import subprocess

import numpy as np
import pytest
from harness import WAVEKILN

BARRIER = """fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire"""


def kernel(body):
    """%own and %other are this work-item's word of LDS and that of one in the other wave."""
    return f"""@lds = addrspace(3) global [128 x i32] poison
define amdgpu_kernel void @k(ptr addrspace(1) %p) {{
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %group = call i32 @llvm.amdgcn.workgroup.id.x()
  %across = xor i32 %id, 64
  %own = getelementptr i32, ptr addrspace(3) @lds, i32 %id
  %other = getelementptr i32, ptr addrspace(3) @lds, i32 %across
  %out = getelementptr i32, ptr addrspace(1) %p, i32 %id
  %is_first = icmp ult i32 %id, 64
  {body}
  ret void
}}"""


def command(work, body, groups=1, target="gfx942"):
    launch = ["--kernel", "k", "--grid", 128 * groups, "--block", 128, "--target", target]
    return [WAVEKILN, "run", work.write("k.ll", kernel(body)), *launch, "out:out.bin:512"]


WRITE = "store i32 %id, ptr addrspace(3) %own"
READ = "%x = load i32, ptr addrspace(3) %other\n store i32 %x, ptr addrspace(1) %out"
RACES = {
    "read after write": (
        f"{WRITE}\n BARRIER\n {READ}",
        "ds_write.*\n.*ds_read|ds_read.*\n.*ds_write",
    ),
    "write after read": (
        f"{WRITE}\n {BARRIER}\n {READ}\n BARRIER\n store i32 -1, ptr addrspace(3) %own",
        "ds_write.*\n.*ds_read|ds_read.*\n.*ds_write",
    ),
    "write after write": (
        f"{WRITE}\n BARRIER\n store volatile i32 %id, ptr addrspace(3) %other",
        "ds_write.*\n.*ds_write",
    ),
    "read after an atomic": (
        f"{WRITE}\n {BARRIER}\n atomicrmw add ptr addrspace(3) %own, i32 1 monotonic\n"
        f" BARRIER\n {READ}",
        "ds_add.*\n.*ds_read|ds_read.*\n.*ds_add",
    ),
}


@pytest.mark.parametrize("name", RACES)
def test_a_missing_barrier_is_reported_with_both_places(work, name):
    body, places = RACES[name]
    racy = command(work, body.replace("BARRIER", 'fence syncscope("workgroup") seq_cst'))
    message = work.call(*racy, status=3).stderr
    assert re.search(r"race in group \(0, 0, 0\), wave 1, lane 0: .* which wave 0", message)
    assert re.search(places, message), message
    work.call(*racy, env={**os.environ, "WAVEKILN_ALLOW_RACES": "1"})
    for target in ("gfx942", "gfx1201"):
        work.call(*command(work, body.replace("BARRIER", BARRIER), target=target))


@pytest.mark.parametrize(
    "body",
    [
        # Neighbouring bytes of one word.
        """%half = lshr i32 %id, 6
        %word = getelementptr i32, ptr addrspace(3) @lds, i32 %group
        %byte = getelementptr i8, ptr addrspace(3) %word, i32 %half
        %value = trunc i32 %half to i8
        store volatile i8 %value, ptr addrspace(3) %byte""",
        # A flag that every wave sets to the same value.
        """store volatile i32 1, ptr addrspace(3) @lds
        %x = load volatile i32, ptr addrspace(3) @lds""",
        # A loop of compare-exchanges, which starts with a plain load.
        "atomicrmw nand ptr addrspace(3) @lds, i32 %id monotonic",
        """store atomic i32 %id, ptr addrspace(3) %own monotonic, align 4
        %x = load atomic i32, ptr addrspace(3) %other monotonic, align 4
        store i32 %x, ptr addrspace(1) %out""",
    ],
)
def test_sharing_that_is_no_race_passes(work, body):
    work.call(*command(work, body))


SPIN = """br label %spin
spin:
  %flag = load atomic i32, ptr addrspace(1) %p monotonic, align 4
  %is_set = icmp ne i32 %flag, 0
  br i1 %is_set, label %end, label %spin"""


def test_a_deadlock_shows_the_loop_and_the_barrier(work):
    body = f"""br i1 %is_first, label %wait, label %set
    set:
      {BARRIER}
      store atomic i32 1, ptr addrspace(1) %p monotonic, align 4
      br label %end
    wait:
      {SPIN}
    end:"""
    message = work.call(*command(work, body), status=3).stderr
    assert re.search(r"wave 0.*\n  at .*\n  while wave 1 waits for it\n  at .*s_barrier", message)


# Enough work for threads, then one result for each group that depends on their order.
BUSY = """br label %again
again:
  %n = phi i32 [0, %entry], [%next, %again]
  %hash = phi i32 [%group, %entry], [%mixed, %again]
  %product = mul i32 %hash, 1664525
  %mixed = xor i32 %product, %id
  %next = add i32 %n, 1
  %goes_on = icmp ne i32 %next, TRIPS
  br i1 %goes_on, label %again, label %after
after:
  %number = uitofp i32 %mixed to float
"""


def test_threads_change_no_result(work):
    body = (
        BUSY.replace("TRIPS", "500")
        + "atomicrmw fadd ptr addrspace(1) %out, float %number monotonic"
    )
    results = []
    for cores in (os.sched_getaffinity(0), {min(os.sched_getaffinity(0))}):
        work.call(*command(work, body, 700), preexec_fn=lambda: os.sched_setaffinity(0, cores))
        results.append(np.fromfile(work.folder / "out.bin", np.float32))
    assert (results[0] == results[1]).all() and (results[0] > 1e11).all()


def test_the_first_group_that_faults_is_the_one_reported(work):
    body = (
        BUSY.replace("TRIPS", "500")
        + """%far = lshr i32 %group, 8
      %at = getelementptr [128 x float], ptr addrspace(1) %out, i32 %far
      %is_wild = icmp uge i32 %group, 256
      br i1 %is_wild, label %wild, label %end
    wild:
      store float %number, ptr addrspace(1) %at
      br label %end
    end:"""
    )
    assert "group (256, 0, 0)" in work.call(*command(work, body, 700), status=3).stderr


def test_a_long_simulation_shows_progress_on_a_terminal(work):
    body = BUSY.replace("TRIPS", "-1") + "store float %number, ptr addrspace(1) %out"
    screen, terminal = pty.openpty()
    with subprocess.Popen(
        map(str, command(work, body)), cwd=work.folder, stderr=terminal
    ) as process:
        shown = os.read(screen, 1000) if select.select([screen], [], [], 60)[0] else b""
        process.kill()
    assert re.search(rb"simulating 'k': 0 of 1 groups, \d+ million instructions", shown)
