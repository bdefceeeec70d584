"""The store: tables, migrations and connections."""
