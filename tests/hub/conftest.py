"""A stand-in for the Hub on loopback, with the few routes that a push and a load use."""

import base64
import hashlib
import json
import os
import re
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

import pytest
from huggingface_hub import ModelCard

TOKEN = "a-token-for-the-stand-in"
REPO = r"([^/]+/[^/]+)"
DATA_ID = re.compile(r"^(?:[\w-]+/)?[\w.-]+$", re.ASCII)  # the Hub's own


class Hub(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Routes)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.files, self.private = {}, {}  # by repository
        self.refuses_commits = False

    def revision(self, repo):
        files = sorted((name, hash(content)) for name, content in self.files[repo].items())  # bytes keep their hash
        return hashlib.sha1(repr(files).encode()).hexdigest()


class Routes(BaseHTTPRequestHandler):
    def answer(self):
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        status, content, headers = (*self.route(unquote(urlsplit(self.path).path)), {})[:3]
        content = content if isinstance(content, bytes) else json.dumps(content).encode()
        self.send_response(status)
        for name, value in {"Content-Length": len(content), "Content-Type": "application/json", **headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(content)

    do_GET = do_HEAD = do_POST = answer

    def log_message(self, *args):
        pass

    def route(self, path):
        if self.headers.get("Authorization") != f"Bearer {TOKEN}":
            return 401, {"error": "Invalid credentials"}
        if path == "/api/repos/create":
            return self.create(json.loads(self.body))
        if path == "/api/validate-yaml":
            return self.validate(json.loads(self.body)["content"])
        for pattern, handle in {
            f"/api/models/{REPO}(?:/revision/.*)?": self.describe,
            f"/api/models/{REPO}/auth-check/write": lambda repo: (200 if repo.startswith("me/") else 403, {}),
            f"/api/models/{REPO}/tree/[^/]+": self.tree,
            f"/api/models/{REPO}/preupload/main": self.preupload,
            f"/api/models/{REPO}/commit/main": self.commit,
            f"/{REPO}/resolve/[^/]+/(.*)": self.download,
        }.items():
            if match := re.fullmatch(pattern, path):
                known = match[1] in self.server.files
                return handle(*match.groups()) if known else (404, {}, {"X-Error-Code": "RepoNotFound"})
        return 404, {}, {"X-Error-Code": "EntryNotFound"}

    def validate(self, card):
        results = ModelCard(card).data.eval_results or []
        if wrong := [result.dataset_type for result in results if not DATA_ID.match(result.dataset_type)]:
            return 400, {"errors": [{"message": f"dataset.type {wrong[0]!r} fails to match the required pattern"}]}
        return 200, {}

    def create(self, request):
        repo = f"{request.get('organization') or 'me'}/{request['name']}"
        if repo in self.server.files:
            return 409, {"url": f"{self.server.url}/{repo}"}
        if not repo.startswith("me/"):
            return 403, {"error": "You may not write there"}
        self.server.files[repo] = {}
        self.server.private[repo] = bool(request.get("private")) or request.get("visibility") == "private"
        return 200, {"url": f"{self.server.url}/{repo}"}

    def describe(self, repo):
        files = [{"rfilename": name} for name in self.server.files[repo]]
        return 200, {
            "id": repo,
            "sha": self.server.revision(repo),
            "private": self.server.private[repo],
            "siblings": files,
        }

    def tree(self, repo):
        files = self.server.files[repo].items()
        return 200, [{"type": "file", "path": n, "size": len(c), "oid": hashlib.sha1(c).hexdigest()} for n, c in files]

    def preupload(self, repo):
        files = json.loads(self.body)["files"]
        return 200, {"files": [{"path": f["path"], "uploadMode": "regular", "shouldIgnore": False} for f in files]}

    def commit(self, repo):
        if self.server.refuses_commits:
            return 400, {"error": "The storage is full"}
        for line in map(json.loads, self.body.splitlines()):
            if line["key"] == "file":
                self.server.files[repo][line["value"]["path"]] = base64.b64decode(line["value"]["content"])
        revision = self.server.revision(repo)
        return 200, {"commitOid": revision, "commitUrl": f"{self.server.url}/{repo}/commit/{revision}"}

    def download(self, repo, name):
        headers = {"X-Repo-Commit": self.server.revision(repo)}
        if (content := self.server.files[repo].get(name)) is None:
            return 404, {}, headers | {"X-Error-Code": "EntryNotFound"}
        return 200, content, headers | {"ETag": f'"{hashlib.sha1(content).hexdigest()}"'}


@pytest.fixture
def hub():
    with Hub() as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def python(hub, tmp_path):
    """Run Python, logged in to the stand-in. It is a new process because the client reads its address on import."""
    environment = {name: value for name, value in os.environ.items() if not name.startswith("HF_")} | {
        "HF_ENDPOINT": hub.url,
        "HF_TOKEN": TOKEN,
        "HF_HOME": str(tmp_path / "home"),
        "HF_HUB_DISABLE_XET": "1",
        "HF_HUB_DISABLE_TELEMETRY": "1",
        "NO_PROXY": "127.0.0.1",
    }

    def run(*arguments, status=0, **variables):
        command = [sys.executable, *map(str, arguments)]
        result = subprocess.run(
            command, cwd=tmp_path, env=environment | variables, capture_output=True, encoding="utf-8"
        )
        assert result.returncode == status, result.stderr
        return result

    return run
