"""Start the app, for this machine alone or for a room."""

import os
import secrets
import socket
from pathlib import Path
from typing import Annotated

import typer

from causal_core.project.folders import APP_FOLDER, GALLERY_VARIABLE, JOIN_CODE_VARIABLE

CODE_LETTERS = "abcdefghjkmnpqrstuvwxyz23456789"  # None looks like another on a projector.
CODE_LENGTH = 8
ROOM_UPLOAD_MB = 25


def serve(
    context: typer.Context,
    port: Annotated[int, typer.Option(min=1, max=65535, help="The port to listen on.")] = 8501,
    browser: Annotated[bool, typer.Option(help="Open the app in a browser.")] = True,
    host: Annotated[
        str | None, typer.Option(help="Serve a room on this address, such as 0.0.0.0, behind a join code.")
    ] = None,
    gallery: Annotated[
        Path | None,
        typer.Option(exists=True, file_okay=False, help="Offer this folder's lessons and tables to every visitor."),
    ] = None,
) -> None:
    """From a table to a causal graph. With no command, this starts the app."""
    if context.invoked_subcommand:
        return
    if gallery is not None:
        from causal_core.lessons.catalogue import check_teachers_folder

        os.environ[GALLERY_VARIABLE] = str(gallery.resolve())
        print(check_teachers_folder(), flush=True)
    flags = [f"--server.port={port}", f"--server.headless={not browser or host is not None}"]
    if host is not None:
        code = os.environ[JOIN_CODE_VARIABLE] = "".join(secrets.choice(CODE_LETTERS) for _ in range(CODE_LENGTH))
        # Streamlit's own greeting would ask a web service for this machine's public address.
        flags += [f"--server.address={host}", "--server.allowedHosts=*", "--logger.hideWelcomeMessage=true"]
        flags += [f"--server.maxUploadSize={ROOM_UPLOAD_MB}"]
        for address in _own_addresses(host):
            print(f"Join at http://{address}:{port}/?code={code}", flush=True)

    from streamlit.web.cli import main as streamlit

    streamlit(["run", str(APP_FOLDER / "app.py"), *flags])


def _own_addresses(host: str) -> list[str]:
    if host not in ("0.0.0.0", "::"):
        return [f"[{host}]" if ":" in host else host]
    import psutil

    links = (link for interface in psutil.net_if_addrs().values() for link in interface)
    addresses = [link.address for link in links if link.family == socket.AF_INET]
    return [address for address in addresses if not address.startswith(("127.", "169.254."))] or ["127.0.0.1"]
