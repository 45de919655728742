"""Time and memory of reading and querying large files, at their target size and at ten times that.

Run from the repository's root: python -m benchmarks.documents [WORD...], where words choose among the cases.
It fails if a target is missed, or a sum is wrong.
"""

import json
import sys
import tempfile
from pathlib import Path

from benchmarks.documents import files
from benchmarks.documents.measuring import measure
from houdi.features.documents.reading import DocumentSettings

SECONDS, MEGABYTES = 10, 300
READER = "from houdi_runner.documents import extract; extract.main(*sys.argv[1:])"
CASES = {
    "prose.pdf": (files.prose, 300),
    "statement.pdf": (files.statement, 300),
    "prose.docx": (files.word, 300),
    "expenses.xlsx": (files.workbook, 100_000),
    "expenses.ods": (files.ods, 100_000),
    "expenses.csv": (files.csv, 100_000),
    "app.log.2.gz": (files.log, 100_000),
}


def run(folder, name, size, request):
    (folder / "request").write_text(json.dumps({"name": name, **request}))
    cost = measure(READER, folder / "file", folder / "request")
    answer = json.loads(cost.output)
    if "rows" in answer:
        assert float(answer["rows"][1][0]) == files.spent_in_march(size), answer
    outcome = f"refused: {answer['problem'][:30]}" if "problem" in answer else "cut" if answer.get("cut") else "whole"
    task = "query" if request else "read"
    print(f"  {task}: {cost.cpu:.1f} s of CPU ({cost.seconds:.1f} s), {cost.megabytes:.0f} MB, {outcome}")
    return cost, "problem" in answer


def main(words):
    missed, limit = [], DocumentSettings().houdi_doc_max_file_bytes
    for name, (build, target) in CASES.items():
        if words and not any(word in name for word in words):
            continue
        requests, first = [{}, {"sql": files.MARCH}][: 1 + name.startswith("expenses")], []
        for size in (target, 10 * target):
            data = build(size)
            print(
                f"{name}, {size:,} pages or rows, {len(data) / 1e6:.1f} MB"
                + ": refused by its size" * (len(data) > limit)
            )
            if len(data) > limit:
                continue
            with tempfile.TemporaryDirectory() as folder:
                Path(folder, "file").write_bytes(data)
                results = [run(Path(folder), name, size, request) for request in requests]
            if size == target:
                first = [cost for cost, _ in results]
                met = all(c.cpu < SECONDS and c.megabytes < MEGABYTES and not refused for c, refused in results)
            else:
                pairs = zip(results, first, strict=True)
                met = all(
                    refused or (c.cpu <= 10 * a.cpu and c.megabytes <= 10 * a.megabytes) for (c, refused), a in pairs
                )
            missed += [f"{name} at {size:,}"] * (not met)
    return f"Missed: {', '.join(missed)}" if missed else None


sys.exit(main(sys.argv[1:]))
