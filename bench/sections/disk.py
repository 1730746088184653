"""Where the space went: `everfind du` beside GNU du."""

import json
import shutil

from bench import timing
from bench.stage import Stage, run_peer


def disk_usage(stage: Stage) -> None:
    """`everfind du` beside `du -s`, as whole processes."""
    everfind = stage.warm()
    du = shutil.which("du")
    assert du

    def ours() -> timing.Ran:
        return everfind.run("du", "--json", stage.root)

    def theirs(*paths: str) -> timing.Ran:
        return run_peer([du, "-s0B1", *(paths or [str(stage.root)])])

    def true_bytes(*paths: str) -> int:
        return int(theirs(*paths).output.split(b"\t")[0])

    usage = json.loads(ours().output)
    stage.check("the bytes of the tree", usage["bytes"], true_bytes())
    for item in usage["items"]:
        stage.check(f"the bytes of {item['path']}", item["bytes"], true_bytes(item["path"]))
    us, them = timing.medians(lambda: ours().seconds, lambda: theirs().seconds, seconds=8, least=5)
    stage.faster(f"`du`, the whole process, {usage['freshness']}", us, ("du -s", them), 100)
