"""Print the results table, as Markdown."""

import argparse
import importlib
from pathlib import Path

from benchmarks.peer import peer_missing

TOPICS = sorted(
    file.stem
    for file in Path(__file__).parent.glob("[a-z]*.py")
    if "\ndef measure(" in file.read_text("utf-8")
)


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument(
        "topics", nargs="*", metavar="TOPIC", help=f"some of {', '.join(TOPICS)}; default all"
    )
    parser.add_argument("--quick", action="store_true", help="small inputs and few repeats")
    options = parser.parse_args()
    if strangers := set(options.topics) - set(TOPICS):
        parser.error(f"no topic {', '.join(strangers)}; choose from {', '.join(TOPICS)}")
    if reason := peer_missing():
        parser.error(f"the peer {reason}")
    for topic in options.topics or TOPICS:
        print(f"\n### {topic}\n\n| Work | guard3d | Against | Ratio |\n|---|---|---|---|", flush=True)
        for row in importlib.import_module(f"benchmarks.{topic}").measure(options.quick):
            print("|", " | ".join(row), "|", flush=True)


if __name__ == "__main__":
    main()
