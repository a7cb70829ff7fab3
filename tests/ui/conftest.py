"""One server and one browser for the whole run; each test gets visitors of its own."""

import pytest

from tests.ui.driving import Visitor, running_browser, running_server


@pytest.fixture(scope="session")
def library(tmp_path_factory):
    """The shared server's `--library`, empty until a test puts a set in it."""
    return tmp_path_factory.mktemp("library")


@pytest.fixture(scope="session")
def server(tmp_path_factory, library, private_cache):
    with running_server(tmp_path_factory.mktemp("server"), "--library", library) as running:
        yield running


@pytest.fixture(scope="session")
def browser():
    with running_browser() as running:
        yield running


@pytest.fixture
def visit(browser, server):
    """`visit("read?sample=…", width=390, color_scheme="dark")` opens that as a new visitor.

    The test fails if the server logs a traceback, a script fails, or the page asks another host for anything.
    """
    visitors, logged_before = [], len(server.log.read_text())

    def open_as_new_visitor(path="", url=server.url, **options):
        visitors.append(Visitor(browser, url, **options))
        return visitors[-1].open(path)

    yield open_as_new_visitor
    for visitor in visitors:
        visitor.context.close()
    for visitor in visitors:
        assert not visitor.script_errors
        assert not [url for url in visitor.requests if not url.startswith((visitor.url, "blob:", "data:"))]
    assert "Traceback" not in server.log.read_text()[logged_before:]
