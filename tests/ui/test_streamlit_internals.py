"""Fails when Streamlit moves something that it never promised to keep.

What ending a session frees is tested on a real server, in test_shared_server.py.
"""

import re
from pathlib import Path

from streamlit import net_util
from streamlit.runtime import Runtime
from streamlit.runtime.memory_uploaded_file_manager import MemoryUploadedFileManager
from streamlit.testing.v1 import AppTest
from streamlit.web.server import server_util

from scenetext_ui import streamlit_internals

ROOT = Path(__file__).parents[2]


def test_a_run_knows_its_session_and_how_it_began():
    def page():
        import streamlit as st

        from scenetext_ui import streamlit_internals

        st.session_state["picture"] = "mine"
        st.text(streamlit_internals.current_session()._state["picture"])
        st.text(streamlit_internals.is_history_navigation())
        streamlit_internals.drop_upload("none")

    ran = AppTest.from_function(page).run(timeout=60)
    assert not ran.exception and [text.value for text in ran.text] == ["mine", "False"]


def test_the_server_still_has_what_ends_a_session():
    used = "is_active_session close_session uploaded_file_mgr media_file_mgr dataframe_source_mgr"
    assert hasattr(Runtime, "_get_async_objs")
    assert set(used.split()) <= set(dir(Runtime))
    assert {"remove_file", "remove_session_files"} <= set(dir(MemoryUploadedFileManager))


def test_a_page_of_another_origin_makes_the_server_ask_nobody(monkeypatch):
    asked = []
    monkeypatch.setattr(net_util, "get_internal_ip", lambda: None)
    monkeypatch.setattr(net_util, "_make_blocking_http_get", lambda *_, **__: asked.append(1))
    monkeypatch.setattr(net_util, "get_external_ip", net_util.get_external_ip)  # to put it back afterwards
    streamlit_internals.never_ask_for_own_address()
    assert not server_util.is_url_from_allowed_origins("http://elsewhere.invalid")
    assert not asked


def test_no_other_module_reaches_into_streamlit():
    reaching = re.compile(r"^(from streamlit[. ]|import streamlit\.)(?!\.*(delta_generator|typing))", re.M)
    sources = [*ROOT.glob("scenetext_ui/**/*.py"), *ROOT.glob("pages/*.py"), ROOT / "app.py"]
    assert [it.name for it in sources if reaching.search(it.read_text("utf-8"))] == ["streamlit_internals.py"]


def test_an_emptied_state_lets_go_of_what_its_callbacks_refer_to():
    def page():
        import weakref

        import numpy as np
        import streamlit as st

        from scenetext_ui import streamlit_internals

        pixels = np.zeros(3)
        st.button("Go", on_click=pixels.sum)
        watched = weakref.ref(pixels)
        del pixels
        was_held = watched() is not None
        streamlit_internals.empty_state(streamlit_internals.current_session()._state)
        st.text(f"{was_held} {watched() is not None}")

    assert AppTest.from_function(page).run().text[0].value == "True False"
