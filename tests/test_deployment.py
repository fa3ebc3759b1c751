"""Docker does not run in tests. The commands of its files run directly, on loopback."""

import json
import re
import socket
import subprocess
import sys
from contextlib import contextmanager

import httpx
import yaml

from tests.projects import REPOSITORY
from tests.server.running import wait_for
from tests.servers import HOST, free_port
from tests.virtual.gateways import self_signed

DOCKERFILE = (REPOSITORY / "Dockerfile").read_text()
COMPOSE = (REPOSITORY / "compose.yaml").read_text()
SERVICES = yaml.safe_load(COMPOSE)["services"]
PROTOCOL_VERSION = 10


def here(command, changes):
    text = json.dumps(command)
    for old, new in changes.items():
        text = text.replace(old, str(new))
    return json.loads(text)


def passes(check):
    assert check[0] == "python"
    return subprocess.run([sys.executable, *check[1:]], capture_output=True).returncode == 0


@contextmanager
def healthy(command, check, changes):
    """Yields once the check passes, which it must not do after SIGTERM."""
    command, check = here([command, check], changes | {"0.0.0.0": HOST})
    program = [sys.executable, "-m", "lineal", *command]
    with subprocess.Popen(program, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as process:
        try:
            assert any(HOST.encode() in line for line in process.stdout)
            wait_for(lambda: passes(check), "the health check")
            yield
        finally:
            process.terminate()
            process.communicate()
    assert not passes(check)


def test_the_image_serves_with_sign_in_and_is_healthy(folder):
    check, command = map(json.loads, re.findall(r"^ *CMD (\[.*)", DOCKERFILE, re.MULTILINE))
    port = free_port()
    with healthy(command, check, {"5000": port}):
        assert httpx.get(f"http://{HOST}:{port}/api/health").status_code == 401


def test_the_gateway_starts_and_is_healthy(folder):
    gateway, port = SERVICES["gateway"], free_port()
    changes = {"3306": port, "/run/secrets/gateway": self_signed(folder)}
    with healthy(gateway["command"], gateway["healthcheck"]["test"][1:], changes):
        assert socket.create_connection((HOST, port)).recv(5)[4] == PROTOCOL_VERSION


def test_the_image_is_built_from_files_that_it_is_given():
    given = re.findall(r"^!(.*)", (REPOSITORY / ".dockerignore").read_text(), re.MULTILINE)
    copies = re.findall(r"^COPY (?!--from)(.*) \S+$", DOCKERFILE, re.MULTILINE)
    for name in " ".join(copies).split():
        assert (REPOSITORY / name).exists()
        assert name.partition("/")[0] in given


def test_the_image_has_the_libraries_that_pictures_load():
    """Those that the wheel leaves to the system, and that a slim image lacks."""
    installed = re.search(r"apt-get install(.*?)&&", DOCKERFILE, re.DOTALL)[1].split()
    needed = {"libexpat1", "libglib2.0-0", "libxext6", "libxrender1", "fonts-dejavu-core"}
    assert needed <= set(installed)


def test_no_password_has_a_default_and_every_variable_is_explained():
    assert set(re.findall(r"PASSWORD: \$\{\w+(..)", COMPOSE)) == {":?"}
    page = (REPOSITORY / "docs/operations.md").read_text()
    assert [name for name in re.findall(r"LINEAL_\w+", COMPOSE) if name not in page] == []
