"""Prints the page of settings from their declarations: python docs/write_settings.py > docs/settings.md"""

from scenetext_core.localization.cascade.settings import TABLE
from scenetext_core.localization.settings import METHODS, PRESETS

INTRODUCTION = """\
# Settings for finding text

To change a setting, move its slider on the *Find text* page, add `NAME=VALUE` to a link, call
`PRESETS["paper"].changed({"NAME": VALUE})` in Python, or write a settings file:

```json
{"format": "scenetext-settings", "version": 2, "settings": {"preset": "tuned", "working_side": 2048}}
```

Use the file with `scenetext detect --settings FILE`, or load it on the *Find text* page. Anything that it
leaves out comes from its preset. A file of version 1 opens too, and means what it meant.

Each method has only the settings that act on it, and refuses any other. A limit that is off is `null` in a
file, `None` in Python and `off` in a link. So is the neural finder's working size while the picture chooses
it. Sizes in pixels are those of the picture as it is searched.
`python docs/write_settings.py` prints this page."""
TABLE_ON_OFFER = """
[Table I's limits](#mser-cascade) can be set on top of these, and are off until they are. Once a strong
limit or `weak_line_score` is set, a line that fails only that can be rescued, within the printed limits
unless you set others."""


def written(value):
    return "off" if value is None else value if isinstance(value, str) else f"{value:g}"


print(INTRODUCTION)
for method in METHODS:
    presets, described = [preset.name for preset in method.presets], method.settings.described()
    heading = ["Name", "Symbol", "From", *(f"`{name}`" for name in presets), "Range", "Meaning"]
    print(f"\n## {method.title}\n\n|", " | ".join(heading), "|\n" + "|---" * len(heading) + "|")
    listed = [
        n for n, it in described.items() if it.source != TABLE or getattr(PRESETS[presets[0]], n) is not None
    ]
    groups = list(dict.fromkeys(about.group for about in described.values()))
    for name in sorted(listed, key=lambda name: groups.index(described[name].group)):
        about = described[name]
        span = ", ".join(about.choices) or f"{about.low:g} to {about.high:g} {about.unit}".strip()
        values = (written(getattr(PRESETS[preset], name)) for preset in presets)
        print("|", " | ".join([f"`{name}`", about.symbol, about.source, *values, span, about.help]), "|")
    if len(listed) < len(described):
        print(TABLE_ON_OFFER)
