"""The evidence that Shop.java leaves, and a way to ask it."""

import functools
import json
import os
import subprocess
from pathlib import Path

from harness import culprit, new_folder

HERE = Path(__file__).resolve().parent
PASSWORD = "tiger-4711"


@functools.cache
def evidence():
    classes, folder = new_folder(), new_folder()
    subprocess.run(["javac", "-d", classes, HERE / "Shop.java"], check=True)
    flags = ["-Xlog:gc*,safepoint:gc.log:time,uptime,level,tags", "-XX:+UseG1GC", f"-Dshop.key={PASSWORD}"]
    environment = {**os.environ, "SHOP_PASSWORD": PASSWORD}
    subprocess.run(["java", *flags, "-cp", classes, "shop.Shop"], check=True, cwd=folder, env=environment)
    return folder


def rows(sql, *arguments):
    """As tuples; over all the evidence, unless the arguments name some."""
    done = culprit("query", sql, *(arguments or [evidence()]), "--format", "json")
    assert done.returncode == 0, done.stderr
    return [tuple(row.values()) for row in json.loads(done.stdout)]
