"""The store: tables, migrations and connections."""


class StoreError(Exception):
    """The store cannot be used. The message gives the place, the problem and the next step."""
