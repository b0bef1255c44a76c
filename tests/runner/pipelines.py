"""Small runs whose findings are beyond doubt."""

FILING = "Revenue was $840 million in 2023. Net income was $92 million in 2023."


def run(run_id="r1", revenue=840, ships=True, pipeline="default"):
    """A collector and a writer. Any revenue but 840 is one error, born at the collector."""
    shared = {"run_id": run_id, "pipeline": pipeline}
    told = f"Revenue was ${revenue} million in 2023."
    return [
        {**shared, "stage": "collector", "evidence": [{"id": "10-K", "text": FILING}], "output": told},
        {**shared, "stage": "writer", "output": told if ships else "Net income was $92 million in 2023."},
    ]


def runs(count, prefix="r"):
    """Every third one has an error."""
    return [record for n in range(count) for record in run(f"{prefix}{n:03}", 840 if n % 3 else 960 + n)]


def uncheckable(run_id="blind"):
    return [{"run_id": run_id, "stage": "writer", "output": "Revenue was $960 million in 2023."}]
