"""Chromium through its own protocol, since Playwright keeps every tab visible."""

import json
import os
import socket
import subprocess
from contextlib import contextmanager
from itertools import count

from tests.waiting import eventually


class Tab:
    def __init__(self, call, script):
        self._call = call
        self._id = call("Target.createTarget", url="about:blank")["targetId"]
        self._session = call("Target.attachToTarget", targetId=self._id, flatten=True)["sessionId"]
        self.send("Page.enable")
        self.send("Network.enable")
        self.send("Page.addScriptToEvaluateOnNewDocument", source=script)

    def send(self, method, **parameters):
        return self._call(method, self._session, **parameters)

    def run(self, script):
        """None if it failed, as it does between two pages."""
        reply = self.send("Runtime.evaluate", expression=script, returnByValue=True)
        return reply.get("result", {}).get("value")

    def text(self, selector):
        """What a reader sees of the elements."""
        seen = f"[...document.querySelectorAll({selector!r})].filter(one => one.checkVisibility())"
        return self.run(f"{seen}.map(one => one.innerText).join(' ')") or ""

    def shows(self, selector, text):
        eventually(lambda: text in self.text(selector), seconds=30, what=f"{text} in {selector}")

    def click(self, selector):
        self.run(f"document.querySelector({selector!r}).click()")

    def reload(self):
        """The old page is hidden, not emptied: its scripts run until the new one comes."""
        self.run("document.body.style.display = 'none'; location.reload()")

    @contextmanager
    def behind_another(self):
        other = self._call("Target.createTarget", url="about:blank")["targetId"]
        eventually(lambda: self.run("document.hidden"), seconds=30)
        yield
        self._call("Target.activateTarget", targetId=self._id)
        self._call("Target.closeTarget", targetId=other)


@contextmanager
def open_tab(command, profile, script):
    flags = ["--headless", "--remote-debugging-pipe", f"--user-data-dir={profile}", "about:blank"]
    flags += ["--no-sandbox"] * (os.geteuid() == 0)
    ours, theirs = socket.socketpair()
    ours.settimeout(60)
    numbers, pending = count(1), [b""]

    def call(method, session=None, **parameters):
        message = {"id": next(numbers), "method": method, "params": parameters}
        ours.sendall(
            json.dumps(message | ({"sessionId": session} if session else {})).encode() + b"\0"
        )
        while True:
            while len(pending) == 1:
                more = ours.recv(2**16)
                assert more, "Chromium has gone"
                pending[:] = (pending[0] + more).split(b"\0")
            reply = json.loads(pending.pop(0))
            assert reply.get("method") != "Runtime.exceptionThrown", reply
            if reply.get("id") == message["id"]:
                return reply.get("result", {})

    # Chromium reads descriptor 3 and writes 4.
    piped = ["sh", "-c", 'exec "$@" 3<&0 4>&0', "sh", *command, *flags]
    with ours, theirs, subprocess.Popen(piped, stdin=theirs, stderr=subprocess.DEVNULL) as chromium:
        try:
            tab = Tab(call, script)
            tab.send("Runtime.enable")
            yield tab
        finally:
            chromium.terminate()
