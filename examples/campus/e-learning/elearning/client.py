"""Talks to the Course API."""

import os
from typing import Any

import requests

COURSE_API_URL = os.environ.get("COURSE_API_URL", "http://localhost:8081")


def fetch(path: str) -> Any:
    response = requests.get(COURSE_API_URL + path, timeout=5)
    response.raise_for_status()
    return response.json()


def all_courses() -> list[dict[str, Any]]:
    return list(fetch("/courses"))


def one_course(course_id: int) -> dict[str, Any]:
    return dict(fetch(f"/courses/{course_id}"))
