"""Sharing virtual datasets, and tracking rows."""

from lineal.api.questions import Operation
from lineal.virtual import sharing


class SharingCalls:
    share_view = Operation(lambda: sharing.editing.share_view, "editor")
    unshare_view = Operation(lambda: sharing.editing.unshare_view, "editor")
    suspend_view = Operation(lambda: sharing.editing.suspend_view, "editor")
    resume_view = Operation(lambda: sharing.editing.resume_view, "editor")
    track_rows = Operation(lambda: sharing.editing.track_rows, "editor")
    view_access = Operation(lambda: sharing.listing.view_access)
