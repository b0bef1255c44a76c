"""Serves the model to with_vercel.mjs, which must lie beside a node_modules in the working folder."""

from harness import FOLDER, VARIANT, follow

# isort: split
import json
import subprocess

import story

texts = json.dumps({name: value for name, value in vars(story).items() if name.isupper()})
for pipeline, script in (("fan_out", story.FAN_OUT), ("as_tools", story.AS_TOOLS)):
    follow(script)
    path = FOLDER / f"vercel-{VARIANT}.{pipeline}.jsonl"
    path.unlink(missing_ok=True)
    subprocess.run(["node", "with_vercel.mjs", pipeline, path, texts], check=True)
