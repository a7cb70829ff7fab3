"""Prints the page of settings from their declarations: python docs/write_settings.py > docs/settings.md"""

from itertools import groupby

from scenetext_core.localization.settings import PRESETS

INTRODUCTION = """\
# Settings for finding text

Each name works in a settings file, in a link to the app and in `PRESETS[...].changed({...})`. A dash means
that the preset does not use the setting. `python docs/write_settings.py` prints this page.

A settings file is JSON. Anything that it leaves out comes from its preset:

```json
{"format": "scenetext-settings", "version": 1, "settings": {"preset": "tuned", "working_side": 2048}}
```

Use it with `scenetext detect --settings FILE`, or load it on the *Find text* page."""


def value(preset, name):
    setting = getattr(PRESETS[preset], name)
    return (
        "–"
        if name not in PRESETS[preset].in_use()
        else setting
        if isinstance(setting, str)
        else f"{setting:g}"
    )


print(INTRODUCTION)
described = [item for item in PRESETS["paper"].described().items() if item[0] != "preset"]
for group, rows in groupby(described, lambda item: item[1].group):
    print(
        f"\n## {group}\n\n| Name | Symbol | From | `paper` | `tuned` | Range | Meaning |\n" + "|---" * 7 + "|"
    )
    for name, about in rows:
        span = ", ".join(about.choices) or f"{about.low:g} to {about.high:g} {about.unit}".strip()
        cells = (
            f"`{name}`",
            about.symbol,
            about.source,
            value("paper", name),
            value("tuned", name),
            span,
            about.help,
        )
        print("|", " | ".join(cells), "|")
