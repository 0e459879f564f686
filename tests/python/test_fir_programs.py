"""FIR that is lowered, compiled and run: the 2020 dialect, and what Flang writes today."""

import ctypes
import re

import pytest

from harness import LLVM, PROJECT, Workspace

FORTRAN = PROJECT / "tests/fortran"
DIALECT_2020 = (FORTRAN / "dialect-2020.fir").read_text()
CASES_2020 = re.findall(r"// gives (\S+)\nfunc @(\w+)\(\) -> (\w+)", DIALECT_2020)
OPS_2020 = """addc addf address_of alloca allocmem box_addr box_dims box_elesize box_isalloc
    box_isarray box_isptr box_rank box_tdesc boxchar_len boxproc_host call cmpc cmpf constc constf
    convert coordinate_of dispatch dispatch_table divc divf do_loop dt_entry embox emboxchar
    emboxproc end extract_value field_index freemem gendims gentypedesc global global_len has_value
    if insert_value iterate_while len_param_index load modf mulc mulf negc negf no_reassoc result
    select select_case select_rank select_type store string_lit subc subf unbox unboxchar unboxproc
    undefined unreachable""".split()


def lower(work, source, level, generic=False):
    """Gives the LLVM IR that we make of Flang's FIR for a Fortran file."""
    fir, output = f"{source.stem}.fir", f"{source.stem}.ll"
    flags = ["-mmlir", "--mlir-print-op-generic"] if generic else []
    work.call(LLVM / "flang", "-fc1", "-emit-fir", level, *flags, source, "-o", fir)
    work.wavekiln("compile", fir, "--target", "host", "-o", output)
    return output


def build_and_run(work, level, *inputs):
    work.call(LLVM / "flang", level, *inputs, "-o", "program")
    work.call(work.folder / "program")


@pytest.fixture(scope="module", params=["-O0", "-O2"])
def library_2020(request, tmp_path_factory):
    work = Workspace(tmp_path_factory.mktemp("dialect"))
    work.wavekiln("compile", FORTRAN / "dialect-2020.fir", "--target", "host", "-o", "ops.ll")
    flags = [request.param, "-shared", "-fPIC", "-Wl,-Bsymbolic"]
    work.call(LLVM / "clang", *flags, "ops.ll", "-lm", "-o", "ops.so")
    return ctypes.CDLL(work.folder / "ops.so")


@pytest.mark.parametrize("expected, name, result", CASES_2020)
def test_2020_dialect(library_2020, expected, name, result):
    function = library_2020[name]
    function.restype = {"i64": ctypes.c_int64, "f64": ctypes.c_double}[result]
    assert function() == (int(expected) if result == "i64" else pytest.approx(float(expected)))


def test_every_2020_operation_is_run():
    assert len(OPS_2020) == 65
    assert not set(OPS_2020) - set(re.findall(r"[ \"\n]fir\.(\w+)", DIALECT_2020))


@pytest.mark.parametrize("level, generic", [("-O0", False), ("-O2", False), ("-O2", True)])
def test_features(work, level, generic):
    build_and_run(work, level, lower(work, FORTRAN / "features.f90", level, generic))


@pytest.mark.parametrize("ours", ["abi_library", "abi_program"])
def test_links_with_flangs_objects(work, ours):
    inputs = []
    for name in ["abi_library", "abi_program"]:
        source = FORTRAN / f"{name}.f90"
        half = lower(work, source, "-O0") if name == ours else source
        work.call(LLVM / "flang", "-c", half, "-o", f"{name}.o")
        inputs.append(f"{name}.o")
    build_and_run(work, "-O0", *inputs)


@pytest.mark.parametrize("name", ["histogram", "kernels", "matmul_mask"])
def test_examples(work, name):
    build_and_run(work, "-O2", lower(work, PROJECT / f"examples/fortran/{name}.f90", "-O2"))


@pytest.mark.parametrize(
    "attributes, is_folded", [("", True), (", target", False), (", pointer", False)]
)
def test_aliasing_facts_reach_llvm(work, attributes, is_folded):
    source = work.write(
        "alias.f90",
        f"""integer function f(a, b)
              integer{attributes} :: a(:), b(:)
              a(1) = 41
              b(1) = 2
              f = a(1)
            end""",
    )
    optimized = work.call(LLVM / "opt", "-O2", "-S", lower(work, source, "-O2")).stdout
    assert ("ret i32 41" in optimized) == is_folded


def test_a_long_initializer_is_built_in_place(work):
    count = 50_000
    array = f"!fir.array<{count}xi32>"
    lines = [f"fir.global @g : {array} {{", "%c = arith.constant 7 : i32"]
    lines.append(f"%0 = fir.undefined {array}")
    lines += [
        f"%{i + 1} = fir.insert_value %{i}, %c, [{i} : index] : ({array}, i32) -> {array}"
        for i in range(count)
    ]
    work.write("long.fir", "\n".join([*lines, f"fir.has_value %{count} : {array}", "}"]))
    assert work.wavekiln("compile", "long.fir", "--target", "host").stdout.count("i32 7") == count


def test_a_shared_initializer_is_not_changed_in_place(work):
    work.write(
        "shared.fir",
        """!a = !fir.array<2xi32>
        !t = tuple<!a, !a>
        fir.global @g : !t {
          %one = arith.constant 1 : i32
          %two = arith.constant 2 : i32
          %0 = fir.undefined !a
          %1 = fir.insert_on_range %0, %one from (0) to (1) : (!a, i32) -> !a
          %2 = fir.insert_value %1, %two, [1 : index] : (!a, i32) -> !a
          %3 = fir.undefined !t
          %4 = fir.insert_value %3, %1, [0 : index] : (!t, !a) -> !t
          %5 = fir.insert_value %4, %2, [1 : index] : (!t, !a) -> !t
          fir.has_value %5 : !t
        }""",
    )
    text = work.wavekiln("compile", "shared.fir", "--target", "host").stdout
    assert "[2 x i32] [i32 1, i32 1], [2 x i32] [i32 1, i32 2]" in text


def test_forms_that_flang_accepts_and_does_not_write(work):
    work.write(
        "forms.fir",
        """!grid = !fir.ref<!fir.array<3x4xi32>>
        fir.global @elsewhere : !fir.array<3x4xi32> {}
        func.func @column() -> !fir.ref<!fir.array<3xi32>> {
          %two = arith.constant 2 : index
          %g = fir.address_of(@elsewhere) : !grid
          %b = fir.embox %g() : (!grid) -> !fir.box<!fir.array<3x4xi32>>
          %c = fir.coordinate_of %g, %two : (!grid, index) -> !fir.ref<!fir.array<3xi32>>
          return %c : !fir.ref<!fir.array<3xi32>>
        }""",
    )
    text = work.wavekiln("compile", "forms.fir", "--target", "host").stdout
    assert "@elsewhere = external global" in text
    assert "getelementptr i8, ptr @elsewhere, i64 24" in text
