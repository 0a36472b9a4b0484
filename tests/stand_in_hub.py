"""Just enough of the Hub's HTTP API, on loopback, for `huggingface_hub` to publish a Space.

It also has one data set.
"""

import base64
import hashlib
import json
import re
import urllib.parse
from http.server import BaseHTTPRequestHandler, HTTPServer

COMMIT = "c" * 40


class StandInHub(HTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.address = f"http://127.0.0.1:{self.server_port}"
        self.created = None
        self.files = {}
        self.hardware, self.is_private = None, False
        self.secrets, self.commits, self.data_files = {}, [], {}
        self.reason = "refused"
        self.refusals = {}  # the end of a path -> a status
        self.stages = ["BUILDING", "RUNNING"]

    def answer(self, method, path, body):
        for ending, status in self.refusals.items():
            if path.endswith(ending):
                return status, {"error": self.reason}
        if "/datasets/" in path:
            return self.about_data(path, body)
        if path.endswith("/whoami-v2"):
            return 200, {"name": "teacher"}
        if path.endswith("/validate-yaml"):
            return 200, {}
        if path.endswith("/repos/create"):
            self.created = json.loads(body)
            return 200, {"url": f"{self.address}/spaces/teacher/lab"}
        if self.created is None:
            return 404, {"error": "no such Space"}
        if "/tree/" in path:
            return 200, [
                {"type": "file", "path": name, "size": 1, "oid": "0"} for name in self.files
            ]
        if "/preupload/" in path:
            mode = {"uploadMode": "regular", "shouldIgnore": False}
            return 200, {"files": [file | mode for file in json.loads(body)["files"]]}
        if "/commit/" in path:
            self.commits.append(
                [it["value"].get("path") for it in map(json.loads, body.splitlines())][1:]
            )
            for line in map(json.loads, body.splitlines()):
                if line["key"] == "file":
                    self.files[line["value"]["path"]] = base64.b64decode(line["value"]["content"])
                elif line["key"] == "deletedFile":
                    del self.files[line["value"]["path"]]
            return 200, {
                "commitUrl": f"{self.address}/spaces/teacher/lab/commit/1",
                "commitOid": "1",
            }
        if path.endswith("/secrets"):
            self.secrets[json.loads(body)["key"]] = json.loads(body)["value"]
            return 200, {}
        if path.endswith("/hardware"):
            self.hardware = json.loads(body)["flavor"]
            return 200, {"stage": "BUILDING"}
        if path.endswith("/runtime"):
            stage = self.stages.pop(0) if len(self.stages) > 1 else self.stages[0]
            return 200, {"stage": stage, "errorMessage": "pip failed"}
        return 200, {
            "id": "teacher/lab",
            "sha": "1",
            "private": self.is_private,
            "host": "https://teacher-lab.hf.space",
        }

    def about_data(self, path, body):
        path = urllib.parse.unquote(path)
        files = [
            {"type": "file", "path": name, "size": len(content), "oid": "0"}
            for name, content in self.data_files.items()
        ]
        listed = [
            *files,
            *(
                {"type": "directory", "path": it["path"].partition("/")[0], "oid": "0"}
                for it in files
            ),
        ]
        if "/resolve/" in path:
            content = self.data_files.get(path.partition("/resolve/")[2].partition("/")[2])
            return (200, content) if content else (404, {"error": "no such file"})
        if "/paths-info/" in path:
            asked = urllib.parse.unquote(body.decode())
            return 200, [each for each in listed if re.search(rf'[="]{each["path"]}(&|"|$)', asked)]
        if "/tree/" in path:
            return 200, listed if path.count("/") == 6 else files
        siblings = [{"rfilename": name} for name in self.data_files]
        return 200, {"id": "class/photos", "sha": COMMIT, "siblings": siblings}


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        status, answer = self.server.answer(self.command, self.path.partition("?")[0], body)
        content = answer if isinstance(answer, bytes) else json.dumps(answer).encode()
        self.send_response(status)
        self.send_header("Content-Length", str(len(content)))
        if status == 404:
            self.send_header(
                "X-Error-Code", "EntryNotFound" if "/resolve/" in self.path else "RepoNotFound"
            )
        self.send_header("X-Repo-Commit", COMMIT)
        self.send_header("ETag", hashlib.sha256(content).hexdigest())
        self.end_headers()
        self.wfile.write(content * (self.command != "HEAD"))

    do_GET = do_HEAD = do_POST

    def log_message(self, *_):
        pass
