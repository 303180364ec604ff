"""Check the manual's links, wrapping and examples: manual.py [--data] [PAGE...].

It needs `bispec` on the PATH, and the voices that `cargo xtask reproduce` leaves. With --data, it
also runs the examples on the corpora in BISPEC_DATA. docs/testing.md says how blocks are marked.
"""

import ast
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
VOICES = Path("target/reproduction/synthetic")
WIDTH = 120
# A block of code, and any block of its output that comes right after it.
FENCE = re.compile(
    r"^```([^\n]*)\n(.*?)^```\n(?:\n```text\n(.*?)^```\n)?", re.MULTILINE | re.DOTALL
)
# Only bispec is run. It finds none of its files, and its exit code is 2 only for wrong usage.
USAGE_ONLY = """
real=$(command -v bispec)
PATH=/nonexistent
command_not_found_handle() { :; }
exec 3>&1
bispec() { "$real" "$@" </dev/null &>/dev/null; [ $? != 2 ] || echo "bispec $*" >&3; }
"""


@dataclass
class Block:
    kind: str
    code: str
    output: str


def prose_of(page: Path) -> str:
    return FENCE.sub("", page.read_text())


def anchors_of(page: Path) -> set[str]:
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def faults_of_prose(page: Path) -> Iterator[str]:
    prose = prose_of(page)
    for line in prose.splitlines():
        if len(line) > WIDTH and not line.lstrip().startswith("|"):
            yield f"this line is too long: {line}"
    for path, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        if not target.exists() or anchor and anchor not in anchors_of(target):
            yield f"this link leads nowhere: {path}#{anchor}"


def run(command: list[str], folder: Path) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        command,
        cwd=folder,
        env=os.environ | {"HF_HUB_OFFLINE": "1"},
        check=False,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )


def faults_of_unrun(blocks: list[Block], folder: Path) -> Iterator[str]:
    for block in blocks:
        if block.kind == "python unrun":
            ast.parse(block.code)
        if block.kind == "toml":
            (folder / "example.toml").write_text(block.code)
            checked = run(["bispec", "recipe", "example.toml"], folder)
            if checked.returncode != 0:
                yield checked.stdout
    script = "".join(block.code for block in blocks if block.kind in ("sh unrun", "sh data"))
    for line in run(["bash", "-c", USAGE_ONLY + script], folder).stdout.splitlines():
        if line.startswith("bispec "):
            yield f"this is wrong usage: {line}"


def comparable(text: str, keeps_figures: bool) -> str:
    """Figures can differ a little between processors, and with them the widths of columns."""
    return " ".join((text if keeps_figures else re.sub(r"-?\d[\d.]*", "0", text)).split())


def faults_of_running(
    program: list[str], blocks: list[Block], folder: Path, keeps_figures: bool
) -> Iterator[str]:
    ran = run([*program, "".join(block.code for block in blocks)], folder)
    printed = comparable(ran.stdout, keeps_figures)
    expected = "".join(block.output for block in blocks).splitlines()
    missing = [line for line in expected if comparable(line, keeps_figures) not in printed]
    if ran.returncode != 0:
        yield f"the examples failed, after printing:\n{ran.stdout}"
    elif missing:
        yield "\n".join(["the examples did not print:", *missing, "They printed:", ran.stdout])


def faults_of(page: Path, data: Path | None) -> Iterator[str]:
    yield from faults_of_prose(page)
    blocks = [Block(*parts) for parts in FENCE.findall(page.read_text())]
    with tempfile.TemporaryDirectory() as name:
        yield from faults_of_unrun(blocks, Path(name))

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / VOICES).parent.mkdir(parents=True)
        for link in (VOICES, "voices"):
            (folder / link).symlink_to(ROOT / VOICES)
        for corpus in data.iterdir() if data else []:
            (folder / corpus.name).symlink_to(corpus)
        shell_kinds = ["sh", "sh data"] if data else ["sh"]
        for program, kinds in [
            (["bash", "-ec"], shell_kinds),
            ([sys.executable, "-c"], ["python"]),
        ]:
            chosen = [block for block in blocks if block.kind in kinds]
            yield from faults_of_running(program, chosen, folder, keeps_figures=data is not None)


def main(arguments: list[str]) -> int:
    data = Path(os.environ["BISPEC_DATA"]).resolve() if "--data" in arguments else None
    pages = [Path(argument).resolve() for argument in arguments if argument != "--data"]
    every_page = [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")]
    count = 0
    for page in pages or sorted(every_page):
        for fault in faults_of(page, data):
            print(f"{page.relative_to(ROOT)}: {fault}", flush=True)
            count += 1
    return int(count > 0)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
