"""The routes, with LibreTranslate's names, fields and errors."""

import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

from fastapi import FastAPI
from starlette.datastructures import UploadFile
from starlette.exceptions import HTTPException
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from ...data.languages import language_name, short_code
from ...documents.html import Markup
from ...model.errors import UsageError
from ...model.flow import Translation
from ...translating.alternatives import alternatives
from ...translating.translator import Translator
from ...translating.uploads import translate_upload
from .queue import Busy, Queue
from .requests import MOST_FILE_BYTES, MOST_TEXT_BYTES, check_sender, limited, read_fields, required, texts_of
from .results import Results

logger = logging.getLogger(__name__)

MOST_ALTERNATIVES = 5


class Api:
    def __init__(self, translator: Translator, key: str | None) -> None:
        self.translator, self.key = translator, key
        self.queue, self.results = Queue(translator), Results()

    def application(self) -> FastAPI:
        app = FastAPI(openapi_url=None)
        for route in (self.translate, self.detect, self.translate_file):
            app.add_route(f"/{route.__name__}", route, ["POST"])
        app.add_route("/languages", self.languages, ["GET", "POST"])
        app.add_route("/health", self.health)
        app.add_route("/download_file/{name}", self.download_file, name="download_file")
        for kind in (HTTPException, UsageError, Busy):
            app.add_exception_handler(kind, _error)
        if self.key:
            app.add_middleware(CORSMiddleware, allow_origins=["*"], allow_methods=["GET", "POST"], allow_headers=["*"])
        return app

    @asynccontextmanager
    async def _accepted(self, request: Request, most_bytes: int = MOST_TEXT_BYTES) -> AsyncIterator[dict[str, Any]]:
        request = limited(request, most_bytes)
        with self.queue:
            try:
                check_sender(request, fields := await read_fields(request), self.key)
                yield fields
            except (HTTPException, UsageError, Busy):
                raise
            except Exception as error:
                logger.error("A request failed with %s.", type(error).__name__)  # its message may quote the user's text
                raise HTTPException(500, "Cannot translate text") from None
            finally:
                await request.close()

    def _languages(self, fields: dict[str, Any]) -> tuple[str, str | None]:
        """The target, and the source unless it is to be detected."""
        source, target = (self.translator.code_of(required(fields, name)) for name in ("source", "target"))
        for name, code in {"source": source, "target": target}.items():
            is_free = name == "source" and (code == "auto" or self.translator.engine.abilities.any_source)
            if code not in self.translator.languages and not is_free:
                raise HTTPException(400, f"{fields[name][:50]} is not supported")
        return target, None if source == "auto" else source

    async def translate(self, request: Request) -> Response:
        async with self._accepted(request) as fields:
            texts, (target, source) = texts_of(fields), self._languages(fields)
            kind, wanted = fields.get("format") or "text", str(fields.get("alternatives") or 0)
            if kind not in ("text", "html"):
                raise HTTPException(400, f"{str(kind)[:50]} format is not supported")
            if not (wanted.isdecimal() and len(wanted) < 5 and int(wanted) <= MOST_ALTERNATIVES):
                raise HTTPException(400, f"Invalid request: alternatives must be from 0 to {MOST_ALTERNATIVES}")
            if source == target:
                results = [Translation(text, source) for text in texts]
            elif kind == "html":
                results = [await self._of_html(text, target, source) for text in texts]
            else:
                results = await self.queue.translate(texts, target, source)
            answer: dict[str, list[Any]] = {"translatedText": [result.text for result in results]}
            if source is None:
                answer["detectedLanguage"] = [_detection(result.src_lang) for result in results]
            if int(wanted) and kind == "text" and source != target:
                options = self.translator.flow, texts, target, source, int(wanted)
                answer["alternatives"] = await self.queue.run(alternatives, *options)
            elif int(wanted):
                answer["alternatives"] = [[] for _ in texts]
            answer |= {name: [getattr(result, name) for result in results] for name in ("confidence", "notes")}
            return JSONResponse(answer if isinstance(fields["q"], list) else {key: answer[key][0] for key in answer})

    async def _of_html(self, text: str, target: str, source: str | None) -> Translation:
        markup = Markup(text, target)
        parts = await self.queue.translate(markup.segments, target, source)
        return Translation(
            markup.translated([part.text for part in parts]),
            max(parts, key=lambda part: len(part.text)).src_lang if parts else source,
            min((part.confidence for part in parts), default=1.0),
            list(dict.fromkeys(note for part in parts for note in part.notes)),
        )

    async def detect(self, request: Request) -> Response:
        async with self._accepted(request) as fields:
            [language] = await self.queue.run(self.translator.detect, ["\n".join(texts_of(fields))])
            return JSONResponse([_detection(language)])

    async def translate_file(self, request: Request) -> Response:
        async with self._accepted(request, MOST_FILE_BYTES) as fields:
            if not isinstance(file := fields.get("file"), UploadFile) or not file.filename:
                raise HTTPException(400, "Invalid request: missing file parameter")
            self.results.check_room()
            column = required(fields, "column") if fields.get("column") else None
            options = file.filename, await file.read(), *self._languages(fields), column
            done = await self.queue.run(translate_upload, self.translator, *options)
            name = self.results.keep(done.content, Path(done.name).suffix)
            address = str(request.url_for("download_file", name=name))
            return JSONResponse({"translatedFileUrl": address, "sentences": done.sentences, "doubtful": done.doubtful})

    async def download_file(self, request: Request) -> Response:
        if (content := self.results.files.get(name := request.path_params["name"])) is None:
            raise HTTPException(404, "There is no such file, or it has been deleted")
        headers = {"Content-Disposition": f'attachment; filename="translated{Path(name).suffix}"'}
        return Response(content, headers=headers, media_type="application/octet-stream")

    async def languages(self, request: Request) -> Response:
        abilities, codes = self.translator.engine.abilities, self.translator.languages
        targets = {code: [short_code(to) for to in codes if to != code and abilities.route(code, to)] for code in codes}
        return JSONResponse([{"code": short_code(c), "name": language_name(c), "targets": targets[c]} for c in codes])

    async def health(self, request: Request) -> Response:
        return JSONResponse({"status": "ok", "waiting": self.queue.accepted})


def _detection(language: str | None) -> dict[str, Any]:
    """LibreTranslate says English, with no confidence, for text that it can't place."""
    return {"confidence": 100.0 * bool(language), "language": short_code(language or "eng")}


async def _error(request: Request, error: Exception) -> Response:
    if isinstance(error, Busy):
        return JSONResponse({"error": "Slowdown: too many requests are waiting"}, 429, {"Retry-After": "1"})
    if isinstance(error, HTTPException):
        return JSONResponse({"error": error.detail.encode(errors="replace").decode()}, error.status_code)
    return JSONResponse({"error": str(error).replace("--column (in Python, column)", "the column field")}, 400)
