"""What a pipeline does to the Gen code of a folder of kernels, and how well that is estimated.

    python -m benchmarks.gen_code FOLDER [-p PIPELINE] [--device D] [--large-grf REGEX]
                                         [--tune | --model]

Each `.ll` file goes to the `ocloc` on the PATH, before and after the pipeline. It exits
with 1 if a kernel no longer builds, gets more than 1% worse, or spills more.
"""

import argparse
import re
import sys
import time
from pathlib import Path
from statistics import geometric_mean, median

import genxpy
from genxpy.analysis import gen_cost
from genxpy.files.building import build_module
from genxpy.files.tuning import tune
from genxpy.toolchain.assembly import weighted_count


def counts(build):
    """Instructions, the same weighted by loop depth, and spilled bytes."""
    texts = [data.decode("latin-1") for name, data in build.dumps.items() if name.endswith(".asm")]
    costs = build.kernels.values()
    instructions, spills = sum(c.instructions for c in costs), sum(c.spill_bytes for c in costs)
    return instructions, sum(map(weighted_count, texts)), spills


def modules(args):
    """The name, module, build options and build of each file that builds as it is."""
    for path in sorted(args.folder.glob("*.ll")):
        module = genxpy.load(path)
        genxpy.run_passes(module, "strip-debug")
        options = "-doubleGRF" if args.large_grf and re.search(args.large_grf, path.stem) else ""
        build, _ = build_module(module, args.device, options, 600)
        if build.failure:
            print(f"{path.stem}: does not build")
        else:
            yield path.stem, module, options, build


def measure_pipeline(args):
    ratios, weighted, seconds, faults = [], [], [], 0
    genxpy.run_passes(genxpy.parse("define void @f() {\n  ret void\n}"), args.passes)  # imports
    for name, module, options, old in modules(args):
        start, settings = time.process_time(), {"target": module.catalogue.find_target(args.device)}
        if args.tune:
            new = tune(module, old, args.device, options, 600, 2).build
        else:
            genxpy.run_passes(module, args.passes, settings=settings)
        seconds.append(time.process_time() - start)
        if not args.tune:
            new, _ = build_module(module, args.device, options, 600)
        if new.failure:
            print(f"{name}: no longer builds")
            faults += 1
            continue
        before, after = counts(old), counts(new)
        ratios.append(after[0] / before[0])
        weighted.append(after[1] / before[1])
        faults += ratios[-1] > 1.01 or after[2] > before[2]
        print(
            f"{name:52}{before[0]:6} ->{after[0]:6} {ratios[-1] - 1:+7.1%}"
            f"  weighted {weighted[-1] - 1:+7.1%}  spill {before[2]} -> {after[2]}",
            flush=True,
        )
    if ratios:
        for title, found in (("instructions", ratios), ("weighted by loop depth", weighted)):
            mean, worst = geometric_mean(found) - 1, max(found) - 1
            print(f"{title}: {mean:+.1%} by geometric mean, {worst:+.1%} at worst")
        print(f"{len(ratios)} kernels; the slowest took {max(seconds):.2f} CPU seconds")
    return faults or not ratios


def measure_model(args):
    errors = []
    for name, module, _, build in modules(args):
        target, real = module.catalogue.find_target(args.device), counts(build)[0]
        estimate = sum(gen_cost(f, target).instructions for f in module.definitions)
        errors.append(abs(estimate / real - 1))
        print(f"{name:52}{real:6}, estimated{estimate:6} {estimate / real - 1:+7.1%}", flush=True)
    if errors:
        near = sum(error <= 0.2 for error in errors)
        print(f"median error {median(errors):.1%}, worst {max(errors):.0%}")
        print(f"{near} of {len(errors)} are within 20%")
    return not errors


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("-p", "--passes", default="default")
    parser.add_argument("--device", default="pvc")
    parser.add_argument("--large-grf", metavar="REGEX", help="the files to build with -doubleGRF")
    parser.add_argument("--tune", action="store_true", help="measure `compile --tune` instead")
    parser.add_argument("--model", action="store_true", help="measure the cost model instead")
    args = parser.parse_args()
    return int(bool(measure_model(args) if args.model else measure_pipeline(args)))


if __name__ == "__main__":
    sys.exit(main())
