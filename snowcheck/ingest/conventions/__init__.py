"""What the attributes of a span mean, by the convention packs in rules/conventions."""
