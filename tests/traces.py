"""The reference traces, with each one's command-line arguments as keyword arguments."""

import json
from pathlib import Path

FLAGS = {"-U": "norm", "-d": "fan_in", "-P": "range", "-C": "box"}


def traces(command):
    found = {}
    for path in sorted((Path(__file__).parent / "data" / "traces").glob("*.json")):
        trace = json.loads(path.read_text())
        name, *words = trace["args"]
        if name == command:
            flags, options = iter(words), {}
            for flag in flags:
                switch = flag in ("--neuron", "--monotone")
                options[FLAGS.get(flag, flag[2:])] = switch or next(flags)
            rows = [row.split(",") for row in trace["rows"]]
            columns = {"xs": [row[:-1] for row in rows], "ys": [row[-1] for row in rows]}
            found[path.stem] = trace | columns | {"options": options}
    return found
