"""The public functions. Each stages its model, runs a tool or two, and reads their journal."""

import json
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

from ._errors import Error, warn
from ._job import Job, Journal
from ._model import Model, Stored
from ._options import DType, as_response_file, flags, pass_flag, type_name
from ._page import report_on_passes
from ._results import Comparison, Decision, Difference, Result, Tuning
from ._samples import Samples, input_flags
from ._sources import Source, exported_of, stage
from .exporter.convert import convert

Storage = Literal["keep", "inline", "resource"]
Explain = bool | Literal["summary"]
Group = int | Literal["channel"]

_OUTPUT = "output.mlirbc"


def _sizes_and_decisions(journal: Journal) -> dict[str, Any]:
    """The fields that every Result takes from the journal."""
    before, after = (sum(by_type.values()) for by_type in journal.of("bytes"))
    decisions = journal.of("decision")
    for entry in decisions:
        entry.pop("gist", None)  # Only the report groups by it.
    return {
        "bytes_before": before,
        "bytes_after": after,
        "decisions": tuple(Decision(**entry) for entry in decisions),
    }


def _run_pass(job: Job, file: str, exported: Any, name: str, **options: object) -> Result:
    (job.folder / "options").write_text(as_response_file(pass_flag(name, **options)), "utf-8")
    arguments = [file, "@options", "-o", _OUTPUT]
    journal = job.run("precast-opt", arguments, prints_remarks=bool(options["explain"]))
    # XLA reads no resources, and JAX holds the types of the arguments apart from the module.
    suits_jax = options["storage"] != "resource" and not options.get("convert_io")
    result = Result(
        Stored(job.folder / _OUTPUT),
        exported if suits_jax else None,
        report=report_on_passes(journal),
        **_sizes_and_decisions(journal),
    )
    if not result.bytes_before and not result.decisions:
        warn("nothing was done: the model has no constants, and no op that Precast could change")
    return result


def _stage_plan(job: Job, plan: str | os.PathLike[str] | Mapping[str, Any]) -> str:
    if not isinstance(plan, Mapping):
        return str(Path(plan).absolute())
    (job.folder / "<plan>").write_text(json.dumps(dict(plan), indent=1))
    return "<plan>"


def optimize(
    model: Source,
    *,
    precision: DType | None = None,
    evidence: Literal["assumed", "observed", "proved"] | None = None,
    samples: Samples | None = None,
    function: str | None = None,
    keep: str | Sequence[str] = (),
    plan: str | os.PathLike[str] | Mapping[str, Any] | None = None,
    convert_io: bool = False,
    accumulate: DType | None = None,
    max_growth: int | str | None = None,
    storage: Storage | None = None,
    explain: Explain = False,
) -> Result:
    """Folds constants, batch norms and transposes, and moves the model to `precision`.

    Args:
        model: MLIR text or bytecode, a path, a module of any MLIR binding, a result of
            `jax.export`, or a `Model`. It is never changed.
        precision: "f16" or "bf16". Without it, the model is only folded.
        evidence: The least evidence that an op fits its narrow type. "assumed" by default;
            "observed" needs samples, or a model with recorded ranges.
        samples: Inputs on which to record each op's range first.
        function: The entry that they go to, if it is not @main or the only public function.
        keep: Patterns for the names of ops or layers that stay in f32.
        plan: Each layer's type and encoding, in place of `precision`: a file, or a `Tuning.plan`.
        convert_io: Whether the arguments and results change their types too.
        accumulate: The type of 16-bit sums: "f32", the default, or "narrow".
        max_growth: The most bytes that one fold may add, such as 4096 or "16M".
        storage: The form of new constants; that of their sources by default.
        explain: Prints the decisions as they stand in the result, or a "summary" of them.
    """
    if function is not None and samples is None:
        raise Error("function names the entry that takes the samples, and there are none")
    with Job() as job:
        file = stage(job, model, "model")
        if samples is not None:
            inputs = [*input_flags(job, samples, exported_of(model)), *flags(function=function)]
            job.run("precast-run", [file, *inputs, "--record-ranges", "-o", "recorded.mlirbc"])
            file = "recorded.mlirbc"
        return _run_pass(
            job,
            file,
            exported_of(model),
            "precast-optimize",
            precision=type_name(precision),
            evidence=evidence,
            keep=([keep] if isinstance(keep, str) else list(keep or ())) or None,
            plan=None if plan is None else _stage_plan(job, plan),
            convert_io=bool(convert_io),
            accumulate=type_name(accumulate),
            max_growth=max_growth,
            storage=storage,
            explain=explain,
        )


def compress(
    model: Source,
    *,
    to: DType | None = None,
    group: Group | None = None,
    storage: Storage | None = None,
    explain: Explain = False,
) -> Result:
    """Stores the weights narrow. The model still computes in its own types.

    Compress a transformer before `optimize`, and a network with batch norms after it.

    Args:
        model: As for `optimize`, and so are `storage` and `explain`.
        to: "f16" (the default), "bf16", "f8E4M3FN", "f8E5M2", "i8" or "i4".
        group: For "i8" and "i4", the values that share a scale; 32 by default.
    """
    with Job() as job:
        return _run_pass(
            job,
            stage(job, model, "model"),
            exported_of(model),
            "precast-compress-weights",
            to=type_name(to),
            group=group,
            storage=storage,
            explain=explain,
        )


def _read_report(job: Job) -> str:
    return (job.folder / "report").read_text("utf-8", errors="replace")


def compare(
    model: Source,
    reference: Source,
    samples: Samples | None = None,
    *,
    tolerance: float | None = None,
    max_channel_error: float | None = None,
    max_kl: float | None = None,
    axis: int | None = None,
    function: str | None = None,
    seed: int | None = None,
) -> Comparison:
    """Runs both models on the CPU. A comparison that fails is false, and no exception.

    Args:
        model: As for `optimize`, and so is `reference`.
        samples: An array, a tuple with one for each argument, or a list of either. Without any,
            there is one random sample, drawn from `seed`.
        tolerance: The largest relative error that passes; 0.01 for floats and 0 for integers.
        max_channel_error: The same for the worst channel. By default any passes.
        max_kl: The largest mean KL divergence that passes, for logits. By default any does.
        axis: The results' axis of channels and classes.
        function: The entry, if it is not @main or the only public function.
    """
    with Job() as job:
        arguments = [stage(job, model, "model"), "--compare", stage(job, reference, "reference")]
        if samples is not None:
            arguments += input_flags(job, samples, exported_of(model) or exported_of(reference))
        arguments += flags(tolerance=tolerance, max_channel_error=max_channel_error, max_kl=max_kl)
        arguments += flags(axis=axis, function=function, seed=seed, report="report")
        journal = job.run("precast-run", arguments)
        return Comparison(
            failure=next(iter(journal.messages("failure")), None),
            differences=tuple(Difference(**entry) for entry in journal.of("difference")),
            report=_read_report(job),
        )


def tune(
    model: Source,
    samples: Samples,
    *,
    max_error: float | None = None,
    max_kl: float | None = None,
    max_bytes: int | str | None = None,
    precision: DType | None = None,
    group: Group | None = None,
    function: str | None = None,
) -> Tuning:
    """Finds the smallest form of the model within one budget. Raises `Error` if there is none.

    Args:
        model: As for `optimize`.
        samples: As for `compare`. Give 16 or more; every fourth is kept aside, to check the budget.
        max_error: The largest error, relative to the largest value of its result.
        max_kl: The largest mean KL divergence, for logits.
        max_bytes: The largest .mlirbc file, such as 100_000_000 or "100M".
        precision: What the layers compute in. By default the search chooses.
        group: The values that share a scale; 32 by default.
        function: The entry, if it is not @main or the only public function.
    """
    with Job() as job:
        arguments = [stage(job, model, "model"), "-o", _OUTPUT]
        arguments += input_flags(job, samples, exported_of(model))
        arguments += flags(max_error=max_error, max_kl=max_kl, max_bytes=max_bytes, group=group)
        arguments += flags(precision=type_name(precision), function=function)
        journal = job.run("precast-tune", [*arguments, "--plan=plan", "--report=report"])
        return Tuning(
            Stored(job.folder / _OUTPUT),
            exported_of(model),
            report=_read_report(job),
            plan=json.loads((job.folder / "plan").read_bytes()),
            **_sizes_and_decisions(journal),
            **journal.of("score")[0],
        )


def export(
    model: Any,
    *inputs: Any,
    to: Literal["tosa", "linalg", "relay"] = "tosa",
    dynamic: str | Sequence[str] | Sequence[Mapping[int, str] | None] | None = None,
    ranges: Sequence[tuple[float, float] | None] | None = None,
    pool: bool = True,
) -> Model:
    """Turns a PyTorch model into MLIR, with one function, @main. It needs precast-mlir[export].

    Args:
        model: A `torch.nn.Module` in inference mode, a name on huggingface.co, or a folder.
        inputs: Examples of its positional arguments, as tensors or NumPy arrays. A name or a folder
            needs none.
        to: The dialect. linalg holds the most.
        dynamic: "batch" (axis 0 of every input), "length" (axis 1) or both. Or, for each input, a
            dict from axes to names, in which axes of one name have one size.
        ranges: For each input, the lowest and highest value that you promise, or None.
        pool: Whether a sentence-transformers model gives its embeddings, rather than its last
            hidden state.
    """
    if isinstance(dynamic, str):
        dynamic = dynamic.replace(",", " ").split()
    module = convert(model, inputs, to=to, dynamic=dynamic or (), ranges=ranges or (), pool=pool)
    from .exporter.output import write_module  # `convert` has found PyTorch, which this imports.

    with Job() as job:
        write_module(module, job.folder / _OUTPUT)
        return Model(Stored(job.folder / _OUTPUT), None)
