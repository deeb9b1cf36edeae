"""For enrichment: Frankfurter and Open-Meteo on loopback, answering as they are documented to, and a scripted model."""

import datetime as dt
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

from pipeline.llm.model import Message, ToolCall
from pipeline.settings import Settings


def place(name, latitude=50.0, **more):
    return {"id": 1, "name": name, "latitude": latitude, "longitude": 8.5, "timezone": "Europe/Berlin", **more}


class Services:
    """`replies` are sent first, each as (status, body) or (status, body, headers); a function is given the handler."""

    def __init__(self):
        self.requests, self.replies = [], []
        self.rates = {"USD": 1.25, "GBP": 0.8}
        self.places = {"Leipzig": [place("Leipzig", 51.34, admin1="Saxony", country="Germany")]}
        self.daily = {
            "weather_code": 63,
            "temperature_2m_max": 14.2,
            "temperature_2m_min": 6.1,
            "precipitation_sum": 3.4,
        }
        services = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                url = urlsplit(self.path)
                services.requests.append(request := (url.path, dict(parse_qsl(url.query))))
                reply = services.replies.pop(0) if services.replies else services.answer(*request)
                if callable(reply):
                    return reply(self)
                status, body, headers = (*reply, {})[:3]
                data = body if isinstance(body, bytes) else json.dumps(body).encode()
                self.send_response(status)
                for name, value in {"Content-Type": "application/json", "Content-Length": len(data), **headers}.items():
                    self.send_header(name, str(value))
                self.end_headers()
                self.wfile.write(data)
                return None

            def log_message(self, *args):
                pass

        self.server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.server.handle_error = lambda *args: None  # A client may hang up.
        self.url = f"http://127.0.0.1:{self.server.server_port}"
        self.urls = {
            f"{name}_url": f"{self.url}/{name}" for name in ("frankfurter", "geocoding", "forecast", "archive")
        }

    def __enter__(self):
        threading.Thread(target=self.server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *error):
        self.server.shutdown()
        self.server.server_close()

    def settings(self, *enrich, **more):
        return Settings(enrich=list(enrich), **(self.urls | more))

    def answer(self, path, query):
        if path.startswith("/frankfurter/v2/rate/EUR/"):
            if (code := path.rpartition("/")[2]) not in self.rates:
                return 404, {"status": 404, "message": "not found"}
            day = dt.date.fromisoformat(query["date"])
            day -= dt.timedelta(days=max(day.weekday() - 4, 0))
            return 200, {"date": str(day), "base": "EUR", "quote": code, "rate": self.rates[code]}
        if path == "/geocoding/v1/search":
            found = self.places.get(query["name"])
            return 200, {"generationtime_ms": 0.5} | ({"results": found} if found else {})
        if path in ("/forecast/v1/forecast", "/archive/v1/archive"):
            if "timezone" not in query:
                return 400, {"error": True, "reason": "Timezone is required"}
            daily = {name: [self.daily[name]] for name in query["daily"].split(",")}
            return 200, {"latitude": float(query["latitude"]), "daily": {"time": [query["start_date"]], **daily}}
        return 404, {"error": True, "reason": "Not Found"}


def call(tool, /, **arguments):
    return ToolCall(tool, json.dumps(arguments))


class Scripted:
    """A model whose turns are given: text, a call, a list of calls, or an exception to raise."""

    name = "scripted"

    def __init__(self, *turns):
        self.turns, self.asked = list(turns), []

    def chat(self, messages, tools, *, think=False, listener=None):
        self.asked.append({"messages": messages, "tools": tools, "think": think})
        turn = self.turns.pop(0)
        if isinstance(turn, Exception):
            raise turn
        if isinstance(turn, str):
            listener("content", turn)
            return Message("assistant", turn)
        return Message(
            "assistant", calls=tuple(turn) if isinstance(turn, list) else (turn,), prompt_tokens=30, output_tokens=4
        )
