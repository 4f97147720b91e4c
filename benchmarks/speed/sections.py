"""What the benchmark times. A section is a function, and its docstring is the heading."""
import json
import os
import pathlib
import shlex
import shutil
from typing import Callable

from measuring import Bench, Usage

HERE = pathlib.Path(__file__).resolve().parent
EXAMPLES = HERE.parent.parent / "workloads" / "examples"
FLOATS = ["fp16", "bf16", "fp32"]
BINARY = ["add", "sub", "mul", "div", "maximum"]
UNARY = ["adds", "muls", "divs", "abs", "neg", "exp", "sqrt", "relu", "sigmoid", "silu", "gelu", "swiglu"]
# The other operators' arguments: small, large, and of an odd shape.
OTHERS = [
    ("cast", "64x256", "4096x4096", "1001x2999 --set out=int8"),
    ("softmax", "64x256", "4096x4096", "333x77x129 --set dim=1"),
    ("reduce_sum", "64x256", "4096x4096", "1001x2999 --set dim=0"),
    ("rms_norm", "64x256", "4096x4096", "1001x2999"),
    ("layer_norm", "64x256", "4096x4096", "30001x97"),
    ("transpose", "64x256", "4096x4096", "333x77x129 --set perm=2,0,1"),
    ("embedding", "1000x256 64", "4096x4096 4096", "1001x333 9999"),
    ("rope", "1x4x32x128", "1x32x4096x128", "3x7x1001x66"),
    ("concat", "64x256 64x256", "4096x2048 4096x2048 --set dim=1", "40393x33 40393x7 --set dim=1"),
    ("matmul", "128x128 128x128", "2048x2048 2048x2048 --dtype int8", "1001x333 333x777"),
    ("batch_matmul", "4x64x64 4x64x64", "32x512x128 32x128x512", "37x99x65 37x65x201"),
    ("attention", "1x4x64x64", "1x8x2048x128 --set causal=true", "3x6x333x80 3x2x501x80"),
    ("sequence_sum", "4096", "4194304", "1000003 --dtype fp16"),
    ("linked_sum", "4096", "1048576", "100003 --dtype bf16"),
]
ODD_CHIP = "--set cores.cube=7 --set cores.vector=17"
VIEWS = ["vcd", "perfetto", "insight", "msprof", "html"]
# Ten times the job may take this many times the time or memory; caches make it not quite ten.
LINEAR = 13


def quoted(path: pathlib.Path | str) -> str:
    return shlex.quote(str(path))


def with_values(bench: Bench, dtype: str, side: int, names: list[str]) -> dict[str, Usage]:
    program = quoted(bench.program("aclnn_calls"))
    return bench.parts(bench.command(f"exec {program} --no-check -- {dtype} {side} {' '.join(names)}"))


def native(bench: Bench, dtype: str, side: int, names: list[str]) -> dict[str, Usage]:
    return bench.parts([bench.program("native_loops"), dtype, str(side), *names])


def user_kernels(bench: Bench) -> pathlib.Path:
    program = bench.folder / "user_kernels"
    if not program.exists():
        bench.once(f"cc {quoted(HERE / 'user_kernels.asc')} -O2 -o {program.name}")
    return program


def small(bench: Bench) -> None:
    """Small jobs, as whole processes with values, checker and verification"""
    bench.row("--version", bench.whole("--version"))
    for name in BINARY + UNARY:
        bench.within(f"op {name} 64x256" + " 64x256" * (name in BINARY), 50)
    for name, arguments, _, _ in OTHERS:
        bench.within(f"op {name} {arguments}", 50)
    bench.within("run relu-tiles", 50)
    for example in ["command_line/add.asc", "cuda/add.cu", "aclnn/scores.cpp"]:
        source = pathlib.Path(shutil.copy(EXAMPLES / example, bench.folder)).name
        bench.row(f"exec {source}, compiling it", bench.once(f"exec {source}"))
        bench.within(f"exec {source}", 100)


def matmul(bench: Bench) -> None:
    """matmul, 2048 cubed"""
    command = "op matmul 2048x2048 2048x2048"
    timing = bench.whole(f"{command} --timing-only")
    if bench.onnxim_seconds:
        ratio = bench.onnxim_seconds / bench.seconds(timing)
        bench.row("fp16, timing only", timing, f"{ratio:.0f}x as fast as ONNXim ({bench.onnxim_seconds:g} s)",
                  "1000x", ratio >= 1000)
    else:
        bench.row("fp16, timing only", timing, "give --onnxim SECONDS to compare")
    sgemm = native(bench, "fp32", 2048, ["matmul"] * 3)["matmul"]
    for dtype in FLOATS:
        values = with_values(bench, dtype, 2048, ["matmul"] * 3)["matmul"]
        bench.beside(f"{dtype} matmul, values", values, "sgemm", sgemm, 2)
        default = bench.whole(f"{command} --dtype {dtype}")
        bench.beside(f"{dtype} matmul, default run", default, "values", values, 3)


def elementwise(bench: Bench, dtype: str) -> None:
    names = [*BINARY, *UNARY, "softmax"]
    loops, values = native(bench, dtype, 8192, names), with_values(bench, dtype, 8192, names)
    for name in names:
        default = bench.whole(f"op {name} --dtype {dtype} 8192x8192" + " 8192x8192" * (name in BINARY))
        bench.beside(f"{dtype} {name}, values", values[name], "the native loop", loops[name], 3)
        bench.beside(f"{dtype} {name}, default run", default, "values", values[name], 3)


def fp16(bench: Bench) -> None:
    """Element-wise operators and softmax on 64 Mi elements of fp16"""
    elementwise(bench, "fp16")


def bf16(bench: Bench) -> None:
    """The same on bf16"""
    elementwise(bench, "bf16")


def fp32(bench: Bench) -> None:
    """The same on fp32"""
    elementwise(bench, "fp32")


def operators(bench: Bench) -> None:
    """The other operators on large inputs; odd shapes on 7 cube and 17 vector cores"""
    def compare(command: str, work: str) -> None:
        timing = bench.whole(f"{command} --timing-only")
        bench.beside(work, bench.whole(command), "timing only", timing)

    for name, _, large, _ in OTHERS:
        compare(f"op {name} {large}", f"{name} {large}")
    for odd in ["add 1001x2999 2999", "gelu 3000017", *(f"{name} {odd}" for name, _, _, odd in OTHERS)]:
        compare(f"op {odd} {ODD_CHIP}", odd)


def scalar(bench: Bench) -> None:
    """Scalar kernels in a user's program, from the launch to the end of the synchronise"""
    steps = 1 << 21
    program = user_kernels(bench).name
    for order, nodes in [("ordered", 1 << 20), ("shuffled", 1 << 16), ("shuffled", 1 << 20)]:
        for option in ["--no-check", ""]:
            parts = bench.parts(bench.command(f"exec ./{program} {option} -- {order} {steps} {nodes}"))
            host = f" (the host's own walk takes {bench.seconds(parts['native']) * 1e3:.1f} ms)"
            bench.rate(f"{order} list of {nodes >> 10} Ki nodes {option}".strip(), parts["simulated"],
                       2 * steps, "loads", 30_000_000, host)
    parts = bench.parts(bench.command(f"exec ./{program} --no-check -- add {steps}"))
    for dtype in ["fp16", "bf16"]:
        bench.beside(f"{dtype} add of 2 Mi elements, one by one", parts[dtype], "fp32", parts["fp32"])


def launches(bench: Bench) -> None:
    """One-block launches over 8 streams from a user's program, with values and checker"""
    program = user_kernels(bench)
    counts = [10_000, 100_000]
    alone = [bench.parts([str(program), "launches", str(count)])["simulated"] for count in counts]
    under_exec = [bench.once(f"exec ./{program.name} -- launches {count}") for count in counts]
    for how, (few, many) in {"started directly": alone, "all of exec": under_exec}.items():
        bench.rate(f"100,000, {how}", many, 100_000, "launches", 50_000)
        bench.memory(f"100,000 against 10,000, {how}", many, few, 1.2)


def features(bench: Bench) -> None:
    """What the checker, traces, L2 states, other chips and sweeps cost"""
    for work in ["add 4096x4096 4096x4096", "softmax 4096x4096", "matmul 1024x1024 1024x1024",
                 "relu 4194304 --set tile=128", "linked_sum 262144"]:
        unchecked = bench.whole(f"op {work} --no-check")
        bench.beside(work, bench.whole(f"op {work}"), "--no-check", unchecked, 2)
    command = "run softmax --set tokens=4096"
    plain = bench.whole(command)
    for option in [*(f"--trace {view} --out traces" for view in VIEWS), "--json", "--l2 warm", "--l2 dirty",
                   "--chip 950pr", "--chip ascend960"]:
        bench.beside(f"{command} {option}", bench.whole(f"{command} {option}"), "without", plain)
    point = "run two-streams --timing-only"
    for jobs in sorted({1, os.cpu_count() or 1}):
        sweep = bench.whole(f"sweep --vary share=4,8,12,16,20,24,28,32,36,40 --jobs {jobs} -- {point}")
        bench.beside(f"sweep of 10 points, {jobs} at once", sweep, "one point", bench.whole(point))


def scenarios(bench: Bench) -> None:
    """Bundled scenarios and examples"""
    shutil.copy(EXAMPLES / "cuda" / "transpose.cu", bench.folder)
    bench.once("exec transpose.cu")
    for command in ["tour", "run system-tasks", "run two-streams", "run list-walk", "exec transpose.cu",
                    "run transformer --timing-only", "run transformer --timing-only --no-check",
                    "run transformer-decode --timing-only"]:
        bench.row(command, bench.whole(command))


def many_tasks(bench: Bench, tasks: int, streams: int) -> str:
    """Writes a scenario of a chain of small tasks on each stream, and gives the command that runs it."""
    scenario = {
        "tensors": {f"x{i}": {"shape": [1024], "init": "random"} for i in range(streams)},
        "tasks": [{"op": "neg", "inputs": [f"x{i % streams}"], "output": f"x{i % streams}",
                   "stream": f"s{i % streams}"} for i in range(tasks)]}
    name = f"{tasks}-on-{streams}.yaml"
    (bench.folder / name).write_text(json.dumps(scenario))
    return f"run {name}"


def growth(bench: Bench) -> None:
    """Ten times the job, against the job"""
    def add(rows: int, option: str = "") -> str:
        return f"op add {rows}x8192 {rows}x8192 {option}"

    def cores(count: int) -> str:
        return f"--set cores.cube={count // 2} --set cores.vector={count}"

    for work, job, tenfold in [
            ("add, 8 to 80 Mi elements", add(1024), add(10240)),
            ("add, 64 to 640 Mi, timing only", add(8192, "--timing-only"), add(81920, "--timing-only")),
            ("matmul, M from 1024 to 10240", "op matmul 1024x1024 1024x1024",
             "op matmul 10240x1024 1024x1024"),
            ("2,000 to 20,000 tasks", many_tasks(bench, 2000, 4), many_tasks(bench, 20000, 4)),
            ("100 to 1000 streams of 10 tasks", many_tasks(bench, 1000, 100),
             many_tasks(bench, 10000, 1000)),
            ("add, 102 to 1024 vector cores", add(1020, cores(102)), add(10240, cores(1024))),
            ("matmul, 51 to 512 cube cores", f"op matmul 1632x256 256x1024 {cores(102)}",
             f"op matmul 16384x256 256x1024 {cores(1024)}")]:
        before, after = bench.whole(job), bench.whole(tenfold)
        bench.beside(work, after, "the time", before, LINEAR)
        bench.memory(work, after, before, LINEAR)


SECTIONS: dict[str, Callable[[Bench], None]] = {
    section.__name__: section for section in
    [small, matmul, fp16, bf16, fp32, operators, scalar, launches, features, scenarios, growth]}
