import os
import platform
import sys

from benchmarks.speed import beside, bill, cold, confinement, console, local, looks, plugins, round_trips, watches

PARTS = {
    "local": local.measure,
    "warm": beside.measure_warm,
    "agent": beside.measure_agent,
    "telegram": beside.measure_telegram,
    "scale": local.measure_scale,
    "confinement": confinement.measure,
    "looks": looks.measure,
    "plugins": plugins.measure,
    "console": console.measure,
    "round-trips": round_trips.measure,
    "cold": cold.measure,
    "bill": bill.measure,
    "runners": bill.measure_runners,
    "watches": watches.measure,
    "watches-bill": watches.measure_bill,
}

if unknown := set(sys.argv[1:]) - set(PARTS):
    sys.exit(f"No such part: {', '.join(unknown)}. There are: {', '.join(PARTS)}.")
print(
    f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}, load {os.getloadavg()[0]:.1f}"
)
for name in sys.argv[1:] or PARTS:
    print(f"\n## {name}")
    for what, figure in PARTS[name]():
        print(f"| {what} | {figure} |", flush=True)
