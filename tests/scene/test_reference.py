"""docs/scenes.md follows the declarations. `python -m tests.scene.test_reference` rewrites its tables."""

import re
from pathlib import Path

from guard3d.config import GuardConfig
from guard3d.game.settings import HeistRules, PlayerConfig
from guard3d.navigation.settings import BakeSettings
from guard3d.scene import spec
from guard3d.scene.values import Table
from guard3d.world.cameras import CameraConfig

PAGE = Path(__file__).parents[2] / "docs" / "scenes.md"


def row(setting):
    if setting.choices:
        default, allowed = f'`"{setting.default}"`', ", ".join(f'`"{word}"`' for word in setting.choices)
    elif setting.kind == "flag":
        default, allowed = f"`{str(setting.default).lower()}`", ""
    else:
        default = f"{setting.default:g} {setting.unit}".strip()
        allowed = f"{setting.low:,.10g} to {setting.high:,.10g}"
    return f"| `{setting.name}` | {default} | {allowed} | {setting.help} |"


def with_current_tables(page):
    for declared in BakeSettings, GuardConfig, CameraConfig, PlayerConfig, HeistRules:
        lines = [
            "| Setting | Default | Range | Meaning |",
            "|---|---|---|---|",
            *map(row, declared.settings()),
        ]
        before, rest = page.split(mark := f"<!-- {declared.__name__} -->\n")
        page = before + mark + "\n".join(["", *lines, "", rest[rest.index("<!-- end -->") :]])
    return page


def test_the_settings_tables_match_the_declarations():
    page = PAGE.read_text(encoding="utf-8")
    assert page == with_current_tables(page), "run: python -m tests.scene.test_reference"


def test_every_key_of_the_format_is_in_the_reference():
    page = PAGE.read_text(encoding="utf-8")
    tables = [each for each in vars(spec).values() if isinstance(each, type) and issubclass(each, Table)]
    keys = {key for table in tables for key in table.model_fields}
    assert len(keys) > 50
    assert [key for key in keys if not re.search(rf"`{key}`|[.\[]{key}\]", page)] == []


if __name__ == "__main__":
    PAGE.write_text(with_current_tables(PAGE.read_text(encoding="utf-8")), encoding="utf-8", newline="\n")
