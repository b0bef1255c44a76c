"""The examples in docs/frameworks.md, so that tests can run them."""

import re
from pathlib import Path

PAGE = (Path(__file__).parents[3] / "docs" / "frameworks.md").read_text(encoding="utf-8")


def block(language, holding=""):
    return next(code for code in re.findall(rf"```{language}\n(.*?)```", PAGE, re.DOTALL) if holding in code)
