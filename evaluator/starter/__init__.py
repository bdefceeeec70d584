"""The three files that connect an agent, as a working example to edit."""

from pathlib import Path

from evaluator.faults import Faults, refusal

FILES = ("adapter.py", "dataset.json", "eval.yaml")


def write_starter(folder: Path) -> None:
    """Write the files into `folder`, or none of them if any is there already."""
    faults = Faults()
    for name in FILES:
        if (folder / name).exists() or (folder / name).is_symlink():
            faults.add(folder / name, "exists already", "Move it, or start in an empty folder.")
    faults.raise_if_any()
    try:
        for name in FILES:
            (folder / name).write_bytes(Path(__file__).with_name(name).read_bytes())
    except OSError as error:
        raise refusal(folder, f"cannot be written ({error.strerror})", "Use another.") from None
