import pytest

pytest.register_assert_rewrite("harness")


def pytest_addoption(parser):
    parser.addoption("--matrix", action="store_true", help="also run the tests marked `matrix`")


def pytest_collection_modifyitems(config, items):
    if not config.getoption("--matrix"):
        config.hook.pytest_deselected(items=[i for i in items if i.get_closest_marker("matrix")])
        items[:] = [item for item in items if not item.get_closest_marker("matrix")]
