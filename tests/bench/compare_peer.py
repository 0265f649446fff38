"""The per-shape comparison in plain Python, as a peer: compare_peer.py TRACE TABLE OUTPUT.

It follows docs/compare.md, for well-formed files only."""

import ast
import csv
import json
import sys
from collections import defaultdict

Key = tuple[str, str]
Runs = dict[Key, list[float]]


def shape_key(text: str) -> str:
    text = text.strip().strip('"').replace(" ", "")
    if not text.startswith("["):
        return text
    return ";".join(",".join(map(str, tensor)) for tensor in ast.literal_eval(text))


def read_trace(path: str) -> tuple[Runs, dict[Key, str]]:
    runs: Runs = defaultdict(list)
    sources: dict[Key, str] = {}
    with open(path, encoding="utf-8") as file:
        events = json.load(file)["traceEvents"]
    for event in events:
        args = event.get("args", {})
        if event["ph"] != "X" or not args.get("kernel_type"):
            continue
        shape = shape_key(args["simulation_shapes"])
        if "sub_kernel_durations" in args:
            kernels = ast.literal_eval(args["sub_kernel_durations"])
        else:
            names = args["kernel_type"].split(",")
            kernels = [(name, event["dur"] / len(names)) for name in names]
        for name, duration in kernels:
            runs[name, shape].append(duration)
            sources[name, shape] = args["source"]
    return runs, sources


def read_table(path: str) -> Runs:
    runs: Runs = defaultdict(list)
    calls: dict[tuple[int, Key], float] = defaultdict(float)
    with open(path, encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file):
            key = (row["Type"], shape_key(row["Input Shapes"]))
            duration = float(row["Duration(us)"])
            if key[0].startswith("hcom_"):
                call = (int(float(row["Start Time(us)"])), key)
                calls[call] = max(calls[call], duration)
            else:
                runs[key].append(duration)
    for (_, key), duration in calls.items():
        runs[key].append(duration)
    return runs


def total(durations: list[float]) -> float:
    """Not sum(), which compensates for rounding from Python 3.12 on."""
    result: float = 0
    for duration in durations:
        result += duration
    return result


def main(trace: str, table: str, output: str) -> None:
    predicted, sources = read_trace(trace)
    measured = read_table(table)
    rows = []
    for key in sorted(predicted.keys() | measured.keys()):
        ours, theirs = total(predicted[key]), total(measured[key])
        delta = round((ours - theirs) / theirs * 100, 1) if theirs > 0 else "inf" if ours else 0
        counts = len(predicted[key]), len(measured[key])
        rows.append((*key, round(ours, 2), round(theirs, 2), delta, *counts, sources.get(key, "")))
    rows.sort(key=lambda row: -max(row[2:4]))
    with open(output, "w", encoding="utf-8", newline="") as file:
        file.write("kernel_type,shape_key,tc_dur_us,prof_dur_us,delta_pct,")
        file.write("tc_count,prof_count,source\r\n")
        csv.writer(file).writerows(rows)


if __name__ == "__main__":
    main(*sys.argv[1:])
