"""The key to a visitor's workspace. It travels only as a cookie that no script can read."""

from functools import cache

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from scenetext_core.workspace.policy import Policy, is_key, new_key

COOKIE = "scenetext_key"
_LONGEST_COOKIE_SECONDS = 400 * 24 * 60 * 60  # as browsers allow. The server decides when work expires.


@cache
def policy() -> Policy:
    return Policy.from_environment()


class HandOutKeys:
    """Gives the key, or renews it, with each page, and with the check that comes before each connection."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_key(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                if "text/html" in headers.get("content-type", "") or scope["path"].endswith("/health"):
                    headers.append("set-cookie", _cookie(HTTPConnection(scope)))
                    headers["cache-control"] = "private, no-store"  # or a proxy could give it to the next
            await send(message)

        # Another site's form is posted without the cookie, and a new key would then replace the visitor's.
        await self._app(scope, receive, send_with_key if scope.get("method") == "GET" else send)


def _cookie(request: HTTPConnection) -> str:
    key = held if is_key(held := request.cookies.get(COOKIE)) else new_key()
    parts = [f"{COOKIE}={key}", "Path=/", "HttpOnly", "SameSite=Lax"]
    parts += [f"Max-Age={_LONGEST_COOKIE_SECONDS}"] * bool(policy().keep_days)
    parts += ["Secure"] * (request.headers.get("x-forwarded-proto", request.url.scheme) == "https")
    return "; ".join(parts)
