"""An explorer in a process of its own, and a plain client for it."""

import http.client
import json
import signal
import subprocess
from contextlib import contextmanager
from urllib.parse import urlencode, urlsplit

from .helpers import COMMAND


class Explorer:
    def __init__(self, address):
        self.address, self.port = address, urlsplit(address).port

    def send(self, path, body=None, **headers):
        """The status and the text."""
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)
        named = {name.replace("_", "-"): value for name, value in headers.items()}
        connection.request("GET" if body is None else "POST", path, body, named)
        with connection.getresponse() as response:
            answer = response.status, response.read().decode()
        connection.close()
        return answer

    def get(self, route, **given):
        return json.loads(self.send(f"/api/{route}?{urlencode(given, doseq=True)}")[1])

    def sql(self, sql, dataset="tictactoe", **given):
        body = json.dumps({"dataset": dataset, "sql": sql, **given})
        status, text = self.send("/api/sql", body)
        return text if given.get("format") == "csv" and status == 200 else json.loads(text)


@contextmanager
def serving(*arguments):
    command = [*COMMAND, "serve", "--port", "0", *map(str, arguments)]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdout=pipe, stderr=pipe, text=True) as server:
        try:
            address = server.stdout.readline().strip()
            assert address.startswith("http://127.0.0.1:"), server.stderr.read()
            yield Explorer(address)
        finally:
            server.send_signal(signal.SIGINT)
            said = server.communicate(timeout=30)[1]
    assert server.returncode == 130
    assert "Traceback" not in said, said
