"""A real nginx on loopback that ends TLS in front of a server, as a deploy's proxy does."""

import ssl
import subprocess
from contextlib import contextmanager

from tests.support import needs
from tests.support.server import PATIENCE, is_listening, wait_until

_CONFIG = """
daemon off;
master_process off;
pid nginx.pid;
error_log stderr;
events {{}}
http {{
    access_log off;
    client_body_temp_path body;
    proxy_temp_path proxy;
    fastcgi_temp_path fastcgi;
    uwsgi_temp_path uwsgi;
    scgi_temp_path scgi;
    server {{
        listen 127.0.0.1:{port} ssl;
        ssl_certificate certificate.pem;
        ssl_certificate_key key.pem;
        location / {{
            proxy_pass http://127.0.0.1:{upstream_port};
            proxy_http_version 1.1;
            proxy_buffering off;
            proxy_set_header Host $http_host;
            proxy_set_header X-Forwarded-Proto $scheme;
            proxy_set_header X-Forwarded-For $proxy_add_x_forwarded_for;
        }}
    }}
}}
"""


@contextmanager
def tls_proxy(folder, port, upstream_port):
    """Serves https://127.0.0.1:`port`, and gives an SSL context that trusts its certificate."""
    nginx = needs.program("nginx")
    folder.mkdir(parents=True, exist_ok=True)
    _make_certificate(folder)
    config = folder / "nginx.conf"
    config.write_text(_CONFIG.format(port=port, upstream_port=upstream_port), encoding="utf-8")
    with subprocess.Popen([nginx, "-p", folder, "-c", config, "-e", "stderr"]) as process:
        try:
            wait_until(lambda: process.poll() is not None or is_listening(port), "nginx")
            assert process.poll() is None, "nginx did not start"
            yield ssl.create_default_context(cafile=folder / "certificate.pem")
        finally:
            process.terminate()
            process.wait(PATIENCE)


def _make_certificate(folder):
    subprocess.run(
        [
            *(needs.program("openssl"), "req", "-x509", "-nodes", "-days", "2", "-subj", "/CN=brain.test"),
            *("-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:prime256v1"),
            *("-addext", "subjectAltName=DNS:brain.test,IP:127.0.0.1"),
            *("-keyout", "key.pem", "-out", "certificate.pem"),
        ],
        cwd=folder,
        check=True,
        capture_output=True,
    )
