"""What the import contracts cannot see."""

import ast
from dataclasses import replace
from pathlib import Path

import pytest

from houdi import app
from houdi.actions.catalog import Catalog
from houdi.actions.domain import SYSTEM
from houdi.actions.feature import Feature

BRAIN = Path(app.__file__).parent
NAMES_FOR_OLD_DATA = {"memory/skills.py", "router/settings.py"}


def test_only_the_index_imports_by_name():
    """Its names are those that `app.catalog` imports in plain sight."""
    hidden = ("import_module", "__import__", "pkgutil")
    found = [path for path in BRAIN.rglob("*.py") if any(way in path.read_text() for way in hidden)]
    assert found == [BRAIN / "actions/index.py"]


def test_the_core_names_no_features_action_or_domain():
    features = [feature for feature in app.catalog().features if (BRAIN / "features" / feature.name).is_dir()]
    names = {each.name for feature in features for each in (*feature.actions, *feature.domains)}
    names -= {SYSTEM, "schedule"}  # The latter is also who asks for a scheduled turn's calls.
    named = {
        (name, node.value)
        for path in BRAIN.rglob("*.py")
        if not (name := str(path.relative_to(BRAIN))).startswith(("features/", "console/"))
        and name not in NAMES_FOR_OLD_DATA
        for node in ast.walk(ast.parse(path.read_text()))
        if isinstance(node, ast.Constant) and node.value in names
    }
    assert len(features) >= 13 and named == set()


def test_a_name_declared_twice_or_a_domain_never_is_refused():
    features, action = app.catalog().features, app.catalog().actions["help.show"]
    with pytest.raises(ValueError, match=r"help\.show is declared twice"):
        Catalog([*features, Feature(name="copy", actions=[action])])
    with pytest.raises(ValueError, match="the domain garden"):
        Catalog([*features, Feature(name="lost", actions=[replace(action, name="weed", domain="garden")])])
