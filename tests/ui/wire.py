"""A visitor without a browser: the same WebSocket and uploads, for crowds and for sweeps of many settings."""

import json

import requests
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.sync.client import connect

from scenetext_core.workspace.uploads import CHUNK_BYTES
from scenetext_ui.keys import COOKIE
from tests.ui.driving import PATIENCE_SECONDS, ends_a_run


class WireVisitor:
    """After each action, `elements` holds what the page then shows, as (kind, protobuf) pairs."""

    def __init__(self, url, key=None):
        self.url, self.elements = url, []
        self._page = self.query = self._session = self._polled = ""
        self._web = requests.Session()
        self._web.trust_env = False
        self._web.get(f"{url}/_stcore/health", timeout=PATIENCE_SECONDS)
        self.key = key or self._web.cookies[COOKIE]
        self._token = self._web.cookies["_streamlit_xsrf"]
        self._socket = connect(
            f"ws{url[4:]}/_stcore/stream",
            additional_headers={"Cookie": f"{COOKIE}={self.key}"},
            proxy=None,
            max_size=None,
            ping_interval=None,
            open_timeout=60,
            legacy=True,
        )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._socket.close()
        self._web.close()

    def open(self, path=""):
        """Go to an address, as Back and Forward do within a visit."""
        self._page, _, self.query = path.partition("?")
        return self._run(is_history_navigation=True)

    def start_opening(self, page):
        """Ask for a page, and do not wait for it."""
        self._send(rerun_script={"page_name": page, "query_string": self.query})

    def set(self, key, **value):
        """Give the widget whose key starts with `key` one of `WidgetState`'s kinds of value."""
        return self._run(widget_states={"widgets": [{"id": self.widget(key).id, **value}]})

    def slide(self, key, *values):
        return self.set(key, double_array_value={"data": values})

    def press(self, key):
        return self.set(key, trigger_value=True)

    def upload(self, key, name, data):
        self._send(file_urls_request={"request_id": "1", "file_names": [name], "session_id": self._session})
        while not (message := self._next()).HasField("file_urls_response"):
            pass
        [urls] = message.file_urls_response.file_urls
        headers = {"X-Xsrftoken": self._token}
        self._web.put(
            self.url + urls.upload_url, files={"file": (name, data)}, headers=headers
        ).raise_for_status()
        file = {"name": name, "size": len(data), "file_id": urls.file_id, "file_urls": urls}
        return self.set(key, file_uploader_state_value={"uploaded_file_info": [file]})

    @property
    def ticket(self):
        return json.loads(self.widget("browser-stayCurrent").json)["ticket"]

    def drop(self, purpose, files):
        """Send `files` (bytes by name) as a drop zone does. Returns the refusal, if any."""
        address, headers = f"{self.url}/workspace/uploads", {"X-Ticket": self.ticket}
        listing = {"purpose": purpose, "sizes": {name: len(data) for name, data in files.items()}}
        if not (begun := self._web.post(address, json=listing, headers=headers)).ok:
            return begun.text
        whole = b"".join(files.values())
        for start in range(0, len(whole), CHUNK_BYTES):
            chunk = f"{address}/{begun.text}/{start // CHUNK_BYTES}"
            self._web.put(chunk, whole[start : start + CHUNK_BYTES], headers=headers).raise_for_status()
        self._web.post(f"{address}/{begun.text}/end", headers=headers).raise_for_status()
        self.again()

    def poll(self):
        """Run the fragment that asked to be run again and again, as a browser does."""
        return self._run(fragment_id=self._polled, is_auto_rerun=True)

    def again(self):
        return self._run()

    def widget(self, key):
        ids = ((getattr(element, "id", "").split("-", 2)[-1], element) for _, element in self.elements)
        return next(element for own_key, element in ids if own_key.startswith(key))

    @property
    def text(self):
        return "\n".join(getattr(element, "body", "") for _, element in self.elements)

    @property
    def errors(self):
        alerts = [element.body for kind, element in self.elements if kind == "alert" and element.format == 1]
        return alerts + [element.message for kind, element in self.elements if kind == "exception"]

    def _run(self, **more):
        self._send(rerun_script={"page_name": self._page, "query_string": self.query, **more})
        before = self.elements
        while not ends_a_run(message := self._next()):
            if message.HasField("new_session"):
                self.elements, self._session = [], message.new_session.initialize.session_id
            elif message.HasField("auto_rerun"):
                self._polled = message.auto_rerun.fragment_id
            elif message.HasField("page_info_changed"):
                self.query = message.page_info_changed.query_string
            elif kind := message.delta.new_element.WhichOneof("type"):
                self.elements.append((kind, getattr(message.delta.new_element, kind)))
        if message.script_finished == ForwardMsg.FINISHED_FRAGMENT_RUN_SUCCESSFULLY:
            self.elements = before
        return self

    def _send(self, **message):
        self._socket.send(BackMsg(**message).SerializeToString())

    def _next(self):
        return ForwardMsg.FromString(self._socket.recv(timeout=PATIENCE_SECONDS))
