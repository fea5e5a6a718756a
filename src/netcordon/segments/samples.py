"""Services that suit the generated trust networks."""

from typing import Any


def video_service() -> dict[str, Any]:
    """Return the data of the paper's service, which turns text into images and those into video."""
    return {
        "name": "video",
        "max_latency": 4000,
        "steps": [
            {"type": "text", "work": 10, "payload": 8, "port": 8001},
            {"type": "image", "work": 20, "payload": 16, "port": 8002},
            {"type": "video", "work": 15, "port": 8003},
        ],
    }
