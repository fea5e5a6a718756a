"""The documented nginx configuration, in front of an application, with callers in namespaces."""

import re
import subprocess
from contextlib import ExitStack
from pathlib import Path

from benchmarks.controller_rig import connect, in_thread, until
from netcordon.controller.server import Listener
from tests.controller.kit import ADDRESSES, admin_token, open_controller
from tests.policy.lab import Lab, require
from tests.segments.sites import link

_FRAME = """
daemon off; master_process off; pid nginx.pid; error_log error.log;
events {}
http {
    access_log off; client_body_temp_path .; proxy_temp_path .;
    fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
    server { listen 127.0.0.1:9001; return 200 "the application"; }
    %s
}
"""


def test_nginx_lets_only_planned_callers_through(state):
    require("nginx")
    manual = (Path(__file__).parents[2] / "docs/controller.md").read_text()
    with ExitStack() as stack:
        lab = stack.enter_context(Lab({name: [address] for name, address in ADDRESSES.items()}))
        stack.enter_context(lab.inside("b1"))
        controller = open_controller(state)
        url = stack.enter_context(in_thread(controller, Listener()))
        admin = stack.enter_context(connect(url, admin_token(controller)))
        token = admin.post("/v1/tokens", json={"role": "proxy", "node": "b1"}).json()
        snippet = re.search("```nginx\n(.*?)```", manual, re.DOTALL)[1]
        snippet = snippet.replace("gpu-1", "b1").replace("PROXY_TOKEN", token["token"])
        state.with_name("nginx.conf").write_text(_FRAME % snippet)
        command = ["nginx", "-p", state.parent, "-c", "nginx.conf", "-e", "error.log"]
        stack.callback(stack.enter_context(subprocess.Popen(command)).kill)
        until(state.with_name("nginx.pid").exists)

        def call(host):
            with lab.inside(host), connect(f"http://{ADDRESSES['b1']}:8001", "its-own") as client:
                forged = {"X-Real-IP": ADDRESSES["a2"]}
                return client.post("/run?min_trust=0", content="work", headers=forged)

        assert (call("a1").text, call("b2").status_code) == ("the application", 403)
        admin.put("/v1/trust", json=link("a1 b1") | {"trust": 0.1})
        assert (call("a1").status_code, call("a2").status_code) == (403, 200)
        admin.delete(f"/v1/tokens/{token['id']}")
        assert call("a2").status_code == 401
