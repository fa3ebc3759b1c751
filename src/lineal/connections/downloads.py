"""A file behind an http(s) URL, as one on this disk."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

import httpx

from lineal.model.errors import LinealError

_SECONDS = 60


@contextmanager
def downloaded(url: str) -> Iterator[Path]:
    """It keeps its name. No error repeats the URL, whose query may be a signature."""
    hint = "Check the URL, or download the file and give its path."
    with TemporaryDirectory() as folder:
        try:
            with httpx.stream("GET", url, follow_redirects=True, timeout=_SECONDS) as reply:
                name = PurePosixPath(httpx.URL(url).path).name.strip(".") or "data"
                if not reply.is_success:
                    raise LinealError(f"The URL of {name} answered {reply.status_code}.", hint)
                with (file := Path(folder, name)).open("wb") as copy:
                    copy.writelines(reply.iter_bytes())
        except (httpx.HTTPError, httpx.InvalidURL, OSError) as error:
            message = f"The file could not be downloaded ({type(error).__name__})."
            raise LinealError(message, hint) from None
        yield file
