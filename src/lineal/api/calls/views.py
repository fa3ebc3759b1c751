"""Virtual datasets."""


class ViewCalls:
    pass
