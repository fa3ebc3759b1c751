"""Measuring what datasets hold."""


class ProfileCalls:
    pass
